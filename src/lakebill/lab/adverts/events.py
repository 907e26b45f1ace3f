"""The adverts' events and the customers who pay for them, made from a seed.

Their volume is not the lab's: a month must fill a file above the 3 MB that Trino reads whole.
"""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakebill.lab.retailer import CATEGORIES, DEVICE_SHARES, PRODUCTS, RUN_DAY, pick, random_ids

LATE_DAYS = 10
CUSTOMERS, AGENCIES, VISITORS = 100, 25, 50_000

EVENT_SHARES = {"impression": 0.8, "click": 0.12, "basket": 0.05, "purchase": 0.03}
DAYS_LATE_SHARES = (0.94, 0.035, 0.013, *[0.0015] * (LATE_DAYS - 2))
CREDITED = 0.002  # found to be a robot's, and sent again the next day with no spend
DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Adverts:
    seed: int
    days: int
    events_per_day: int = 6_000

    def customers(self) -> pa.Table:
        draw = np.random.default_rng([self.seed, CUSTOMERS])
        ids = np.arange(1, CUSTOMERS + 1, dtype=np.int32)
        return pa.table(
            {
                "customer_id": ids,
                "name": [f"brand {number}" for number in ids],
                "category": [CATEGORIES[n % len(CATEGORIES)] for n in draw.permutation(CUSTOMERS)],
                "agency": [f"agency {n % AGENCIES + 1}" for n in draw.permutation(CUSTOMERS)],
                "signed_on": np.datetime64("2023-01-01") + ids * 12,
            }
        )

    def deliveries(self) -> pa.Table:
        """Every row that has arrived by the end of the run's day, in order of arrival."""
        days = (RUN_DAY - timedelta(days=back) for back in range(self.days))
        rows = pa.concat_tables(map(self._happened, days))
        return rows.filter(pc.field("loaded_date") <= RUN_DAY).sort_by("loaded_at")

    def events(self) -> pa.Table:
        """The last delivery of each event, in order of arrival."""
        rows = self.deliveries()
        numbered = rows.select(["event_id"]).append_column("row", pa.array(np.arange(len(rows))))
        last = numbered.group_by("event_id").aggregate([("row", "max")])["row_max"]
        return rows.take(last.sort()).drop_columns(["loaded_at", "loaded_date"])

    def _happened(self, day: date) -> pa.Table:
        draw = np.random.default_rng([self.seed, self.events_per_day, day.toordinal()])
        count, midnight = self.events_per_day, np.datetime64(day, "s")
        moments = midnight + draw.integers(DAY_SECONDS, size=count)
        event_type = pick(draw, EVENT_SHARES, count)
        is_click = event_type.to_numpy(zero_copy_only=False) == "click"
        visit, slot = random_ids(draw, count), random_ids(draw, count)
        events = {
            "event_id": random_ids(draw, count),
            "event_ts": pa.array(moments).cast(pa.timestamp("us", "UTC")),
            "event_date": moments.astype("datetime64[D]"),
            "event_type": event_type,
            "customer_id": (1 + CUSTOMERS * draw.random(count) ** 2).astype(np.int32),  # skewed
            "spend_minor": np.where(is_click, draw.integers(20, 120, count), 1),
            "device": pick(draw, DEVICE_SHARES, count),
            "visitor_id": draw.integers(VISITORS, size=count),
            "product_id": draw.integers(PRODUCTS, size=count, dtype=np.int32),
            "page_url": pc.binary_join_element_wise("https://shop.example/aisle", visit, slot, "/"),
        }
        days_late = draw.choice(LATE_DAYS + 1, count, p=DAYS_LATE_SHARES)
        credits = events | {"spend_minor": np.zeros(count, np.int64)}
        is_credited = (draw.random(count) < CREDITED) & (days_late < LATE_DAYS)
        return pa.concat_tables(
            [
                _loaded(pa.table(events), moments + days_late * DAY_SECONDS),
                _loaded(pa.table(credits), moments + (days_late + 1) * DAY_SECONDS).filter(
                    is_credited
                ),
            ]
        )


def _loaded(rows: pa.Table, moments: np.ndarray) -> pa.Table:
    loaded_at = pa.array(moments).cast(pa.timestamp("us", "UTC"))
    return rows.append_column("loaded_at", loaded_at).append_column(
        "loaded_date", loaded_at.cast(pa.date32())
    )

"""The retailer's deliveries, made from a seed.

Each source's day has its own random stream, so a longer history adds days and changes none.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any
from zlib import crc32
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

RUN_DAY = date(2026, 10, 28)  # three days after the clocks went back in Britain and Germany
LATE_DAYS = 3
SOURCES = ("sales_lines", "refunds", "stock_counts", "web_events")


@dataclass(frozen=True)
class Country:
    code: str
    zone: ZoneInfo
    store_ids: range
    price_factor: float


COUNTRIES = (
    Country("GB", ZoneInfo("Europe/London"), range(101, 125), 1.0),
    Country("DE", ZoneInfo("Europe/Berlin"), range(201, 217), 1.15),
    Country("IN", ZoneInfo("Asia/Kolkata"), range(301, 321), 40.0),
)
STORE_IDS = np.array([store for country in COUNTRIES for store in country.store_ids], np.int32)
STORE_COUNTRY = np.repeat(range(len(COUNTRIES)), [len(c.store_ids) for c in COUNTRIES])

PRODUCTS = 5_000
CATEGORIES = ("bakery", "dairy", "drinks", "frozen", "health", "home", "pantry", "produce")
PAYMENT_SHARES = {"card": 0.62, "cash": 0.14, "voucher": 0.03, "wallet": 0.21}
DEVICE_SHARES = {"phone": 0.64, "laptop": 0.29, "tablet": 0.07}
WEB_EVENT_SHARES = {"view": 0.8, "basket": 0.14, "checkout": 0.04, "purchase": 0.02}
DAYS_LATE_SHARES = (0.94, 0.04, 0.013, 0.007)  # from on time to LATE_DAYS late
TRADE_BY_WEEKDAY = (0.92, 0.92, 0.96, 1.0, 1.1, 1.15, 0.95)
TRADE_BY_LOCAL_HOUR = (1,) * 7 + (4, 7, 8, 9, 10, 12, 12, 10, 10, 11, 13, 13, 10, 7, 5, 3, 2)

# Rows for each sales line.
RESENT_LINES = 0.002
REFUNDS = 0.02
STOCK_COUNTS = 2.25
WEB_EVENTS = 3.4

Draw = np.random.Generator


@dataclass(frozen=True)
class Retailer:
    seed: int
    days: int
    sales_lines_per_day: int

    @property
    def history(self) -> list[date]:
        """Every day before the run's own, oldest first."""
        return [RUN_DAY - timedelta(days=back) for back in range(self.days - 1, 0, -1)]

    def delivery(self, source: str, day: date) -> pa.Table:
        """What a source sends on one UTC day: most of that day, and the rest of earlier ones."""
        happened = (day - timedelta(days=late) for late in range(LATE_DAYS + 1))
        rows = pa.concat_tables(
            self.events(source, when) for when in happened if (RUN_DAY - when).days < self.days
        )
        return rows.filter(pc.field("loaded_date") == day)

    def events(self, source: str, day: date) -> pa.Table:
        """What happened on one UTC day, with the day on which each row arrives."""
        return _events(self, source, day)


@lru_cache(maxsize=32)
def _events(retailer: Retailer, source: str, day: date) -> pa.Table:
    draw = np.random.default_rng([retailer.seed, crc32(source.encode()), day.toordinal()])
    lines = round(retailer.sales_lines_per_day * TRADE_BY_WEEKDAY[day.weekday()])
    make: dict[str, Callable[[], pa.Table]] = {
        "sales_lines": lambda: _sales_lines(draw, day, lines),
        "refunds": lambda: _refunds(draw, day, retailer.events("sales_lines", day - timedelta(2))),
        "stock_counts": lambda: _stock_counts(draw, day, retailer.sales_lines_per_day),
        "web_events": lambda: _web_events(draw, day, round(lines * WEB_EVENTS)),
    }
    return make[source]()


def _sales_lines(draw: Draw, day: date, lines: int) -> pa.Table:
    receipts = lines // 3
    receipt = np.sort(draw.integers(receipts, size=lines))
    store = draw.integers(len(STORE_IDS), size=receipts)
    product = (PRODUCTS * draw.random(lines) ** 2).astype(np.int32)  # a few sell most
    price_factor = np.array([c.price_factor for c in COUNTRIES])[STORE_COUNTRY[store[receipt]]]
    unit_price = ((49 + product * 7_919 % 1_200) * price_factor).astype(np.int64)
    quantity = draw.geometric(0.7, lines).astype(np.int32)
    discount = quantity * unit_price // 10 * (draw.random(lines) < 0.15)
    days_late = draw.choice(LATE_DAYS + 1, receipts, p=DAYS_LATE_SHARES)[receipt]
    sold = pa.table(
        {
            "line_id": random_ids(draw, lines),
            "receipt_id": random_ids(draw, receipts).take(receipt),
            "store_id": STORE_IDS[store[receipt]],
            "customer_id": pa.array(
                draw.integers(2_000_000, size=receipts), mask=draw.random(receipts) < 0.4
            ).take(receipt),
            "product_id": product,
            "category": pa.array(CATEGORIES).take(product % len(CATEGORIES)),
            "payment_method": pick(draw, PAYMENT_SHARES, receipts).take(receipt),
            "sold_at": _moments(draw, day, STORE_COUNTRY[store]).take(receipt),
            "quantity": quantity,
            "unit_price": unit_price,
            "discount": discount,
            "amount": quantity * unit_price - discount,
        }
    )
    resent = np.flatnonzero((draw.random(lines) < RESENT_LINES) & (days_late < LATE_DAYS))
    return pa.concat_tables(
        [_arriving(sold, day, days_late), _arriving(sold.take(resent), day, days_late[resent] + 1)]
    )


def _refunds(draw: Draw, day: date, earlier_sales: pa.Table) -> pa.Table:
    count = round(len(earlier_sales) * REFUNDS)
    returned = earlier_sales.take(draw.choice(len(earlier_sales), count, replace=False))
    store = np.searchsorted(STORE_IDS, returned["store_id"].to_numpy())
    refunds = pa.table(
        {
            "refund_id": random_ids(draw, count),
            "line_id": returned["line_id"],
            "store_id": returned["store_id"],
            "refunded_at": _moments(draw, day, STORE_COUNTRY[store]),
            "amount": returned["amount"],
        }
    )
    return _arriving(refunds, day, draw.choice(LATE_DAYS + 1, count, p=DAYS_LATE_SHARES))


def _stock_counts(draw: Draw, day: date, sales_lines_per_day: int) -> pa.Table:
    products = min(PRODUCTS, round(sales_lines_per_day * STOCK_COUNTS / len(STORE_IDS)))
    count = products * len(STORE_IDS)
    on_hand = draw.geometric(0.02, count) - 1
    counts = pa.table(
        {
            "store_id": np.repeat(STORE_IDS, products),
            "product_id": np.tile(np.arange(products, dtype=np.int32), len(STORE_IDS)),
            "counted_at": _moments(draw, day, np.repeat(STORE_COUNTRY, products)),
            "on_hand": on_hand,
            "on_order": draw.integers(200, size=count) * (on_hand < 20),
            "shelf_value": on_hand * draw.integers(30, 900, count),
        }
    )
    return _arriving(counts, day)


def _web_events(draw: Draw, day: date, events: int) -> pa.Table:
    visits = events // 6
    visit = np.sort(draw.integers(visits, size=events))
    country = draw.choice(STORE_COUNTRY, visits)[visit]
    clicks = pa.table(
        {
            "event_id": random_ids(draw, events),
            "session_id": random_ids(draw, visits).take(visit),
            "country": pa.array(c.code for c in COUNTRIES).take(country),
            "device": pick(draw, DEVICE_SHARES, visits).take(visit),
            "event_type": pick(draw, WEB_EVENT_SHARES, events),
            "product_id": draw.integers(PRODUCTS, size=events, dtype=np.int32),
            "happened_at": _moments(draw, day, country),
        }
    )
    return _arriving(clicks, day)


def _moments(draw: Draw, day: date, country_of_row: NDArray[Any]) -> pa.Array:
    """Instants within a UTC day that follow each country's trading hours, by its own clock."""
    midnight = datetime.combine(day, time(), UTC)
    hours = np.empty(len(country_of_row), np.int64)
    for index, country in enumerate(COUNTRIES):
        clock = ((midnight + timedelta(hours=h)).astimezone(country.zone) for h in range(24))
        trade = np.array([TRADE_BY_LOCAL_HOUR[moment.hour] for moment in clock])
        here = country_of_row == index
        hours[here] = draw.choice(24, int(here.sum()), p=trade / trade.sum())
    seconds = int(midnight.timestamp()) + hours * 3_600 + draw.integers(3_600, size=len(hours))
    return pa.array(seconds * 1_000_000, pa.timestamp("us", "UTC"))


def random_ids(draw: Draw, count: int) -> pa.Array:
    return pa.array(np.frombuffer(draw.bytes(8 * count).hex().encode(), "S16")).cast(pa.string())


def pick(draw: Draw, shares: dict[str, float], count: int) -> pa.Array:
    return pa.array(list(shares)).take(draw.choice(len(shares), count, p=list(shares.values())))


def _arriving(rows: pa.Table, day: date, days_late: NDArray[Any] | int = 0) -> pa.Table:
    loaded_date = np.datetime64(day) + np.broadcast_to(days_late, len(rows))
    return rows.append_column("loaded_date", pa.array(loaded_date))

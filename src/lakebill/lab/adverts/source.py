"""The adverts' deliveries: loaded once in a lab, and what every fact is reconciled against."""

from dataclasses import dataclass
from datetime import date

from lakebill.files import sql_beside
from lakebill.lab.adverts.events import Adverts
from lakebill.lab.course import Desk

DELIVERIES = "course_adverts.deliveries"  # as they arrived, partitioned by loaded_date
SOURCE_TOTALS = "course_adverts.day_totals"  # of the last delivery of each event
FEWEST_DAYS, MOST_DAYS = 58, 135  # at least September and October; at most a few seconds' build


def history_days(desk: Desk) -> int:
    return min(max(desk.retailer.days, FEWEST_DAYS), MOST_DAYS)


def load(desk: Desk) -> None:
    catalog, adverts = desk.lab.catalog, Adverts(desk.retailer.seed, history_days(desk))

    def make() -> None:
        deliveries = adverts.deliveries()
        with catalog.create_table_transaction(DELIVERIES, deliveries.schema) as creating:
            creating.update_spec().add_identity("loaded_date").commit()
        catalog.load_table(DELIVERIES).append(deliveries)
        newest = "row_number() OVER (PARTITION BY event_id ORDER BY loaded_at DESC)"
        events = f"(SELECT * FROM (SELECT *, {newest} AS nth FROM {DELIVERIES}) WHERE nth = 1)"
        desk.lab.rows(f"CREATE TABLE {SOURCE_TOTALS} AS {day_totals_sql(events)}")

    desk.once("adverts", make)


def day_totals_sql(events: str) -> str:
    return sql_beside(__file__, "day_totals").format(events=events)


@dataclass(frozen=True)
class Reconciliation:
    missing_by_day: dict[date, int]  # for each day that differs; negative if it has too many

    @property
    def agrees(self) -> bool:
        return not self.missing_by_day

    @property
    def lost_events(self) -> int:
        return sum(max(missing, 0) for missing in self.missing_by_day.values())

    def __str__(self) -> str:
        days = self.missing_by_day
        if self.agrees:
            return "every day agrees"
        counts = {"missing": self.lost_events, "too many": self.lost_events - sum(days.values())}
        faults = [f"{count:,} events {what}" for what, count in counts.items() if count]
        when = f"from {min(days)} to {max(days)}" if len(days) > 1 else f"on {min(days)}"
        return f"{' and '.join(faults) or 'the right counts but other values'}, {when}"


def reconcile(desk: Desk, schema: str, since: date = date.min) -> Reconciliation:
    """Compare that schema's fct_events with the deliveries: each day's count, and every value."""
    sql = sql_beside(__file__, "reconcile").format(
        source_totals=SOURCE_TOTALS, fact_totals=day_totals_sql("fct_events"), since=since
    )
    return Reconciliation(dict(desk.lab.trino(schema).run(sql).rows))

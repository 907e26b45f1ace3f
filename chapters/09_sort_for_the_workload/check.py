"""The fact holds the same events, and the same models and tiles read far less of it."""

from dataclasses import replace

from lakebill.lab.adverts import day_totals_sql
from lakebill.lab.course import Desk

from .prepare import live_a_day, starters_day


def main(desk: Desk) -> None:
    desk.attempt.build("run", "--full-refresh", "--select", "fct_events")
    desk.require_same(
        "the fact holds the same events",
        day_totals_sql(f"{desk.schema}.events"),
        day_totals_sql("fct_events"),
    )

    as_written = replace(desk.attempt, folder=desk.starter.folder)  # only the layout is yours
    before, after = starters_day(desk), live_a_day(as_written)
    desk.require_fewer(
        "the day's models and tiles read under a third",
        before.scanned_bytes,
        after.scanned_bytes,
        times=3,
    )
    desk.bill("before", before.recurring)
    desk.bill("after", after.recurring)

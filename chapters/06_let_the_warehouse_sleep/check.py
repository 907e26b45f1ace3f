"""The same views, on connections that are still checked, from fewer hours awake."""

from lakebill.lab.course import Desk
from lakebill.units import format_count

from .dashboard import PLAN, Pool, awake_hours, health_checks, views

LONGEST_UNCHECKED_SECONDS = 300


def main(desk: Desk) -> None:
    was, pool = (project.model("pool.toml", Pool) for project in (desk.starter, desk.attempt))
    tile = views(desk, desk.attempt)
    before = desk.bill("before", [tile, *health_checks(desk.starter, was)], PLAN)
    after = desk.bill("after", [tile, *health_checks(desk.attempt, pool)], PLAN)

    on_time = pool.when == "timer" and pool.every_seconds <= LONGEST_UNCHECKED_SECONDS
    desk.require(
        "a dead connection is still found",
        pool.when == "borrow" or on_time,
        f"Check on borrowing, or at least every {LONGEST_UNCHECKED_SECONDS} seconds.",
    )
    desk.require_fewer(
        "the warehouse wakes only for viewers",
        awake_hours(before),
        awake_hours(after),
        times=24,
        unit="{:,.0f} hours".format,
    )

    desk.figure("hours_after", format_count(awake_hours(after)))

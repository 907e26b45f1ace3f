"""A month of one tile and its pool's health check, by the byte and by the second."""

from lakebill import pricing
from lakebill.lab.course import Desk
from lakebill.terminal import say
from lakebill.units import format_count, format_money

from .dashboard import PLAN, Pool, awake_hours, health_checks, views


def main(desk: Desk) -> None:
    pool = desk.starter.model("pool.toml", Pool)
    work = [views(desk, desk.starter), *health_checks(desk.starter, pool)]

    per_byte, per_second = desk.bill("before", work), desk.bill("before", work, PLAN)
    for bill in (per_byte, per_second):
        say()
        pricing.print_bill(bill)
    say(f"\nThe warehouse is awake for {awake_hours(per_second):,.0f} hours of the month.")

    desk.figure("per_byte", format_money(per_byte.total))
    desk.figure("hours_before", format_count(awake_hours(per_second)))

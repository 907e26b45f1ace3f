"""The table holds the same rows, and a cold view asks the store for few files."""

from lakebill.lab.course import Desk
from lakebill.units import format_money

from .prepare import create_table, gets, view

VIEWS_A_DAY = 1_200


def main(desk: Desk) -> None:
    create_table(desk, desk.attempt)
    before, after = desk.starter.spent("cold view"), view(desk.attempt, "cold view")

    desk.require_same(
        "the table holds every refund",
        f"SELECT * FROM {desk.starter.schema}.refunds",
        "SELECT * FROM refunds",
    )
    cold_gets = gets(desk, after)
    desk.require_fewer(
        "a cold view makes few requests",
        gets(desk, before),
        cold_gets,
        times=min(4, desk.retailer.days / 10),  # some requests are for metadata, at any size
        unit="{:,.0f} GETs".format,
    )

    desk.figure("gets_after", str(cold_gets), tolerance=0.2)
    for scenario, tile in {"before": before, "after": after}.items():
        bill = desk.bill(scenario, [tile.daily(VIEWS_A_DAY, hours=(7, 19))])
        desk.figure(scenario, format_money(bill.total), tolerance=0.1)

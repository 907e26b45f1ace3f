"""The tile shows the same rows, and reads little more than its week."""

from lakebill.lab.course import Desk
from lakebill.units import format_bytes

from .prepare import TILE, view

DAYS_ALLOWED = 13  # the week, the day that it spills into, and room for busy days
VIEWS_A_DAY = 1_200


def main(desk: Desk) -> None:
    before, after = desk.starter.spent("uk_store_week"), view(desk, desk.attempt)

    desk.require_same(
        "the tile shows the same rows",
        desk.starter.sql(TILE),
        desk.attempt.sql(TILE),
        schema=desk.schema,
        vary={"fct_sales_line": f"(product_id + {desk.salt % 7}) % 7 > 0"},
    )
    towns = [str(row[0]) for row in after.rows]
    desk.require("the towns are in order", towns == sorted(towns), "Keep the ORDER BY.")
    desk.require_fewer(
        "it reads about a week of the fact",
        before.scanned_bytes,
        after.scanned_bytes,
        times=desk.retailer.days / DAYS_ALLOWED,
    )

    desk.figure("pruned", format_bytes(after.scanned_bytes))
    for scenario, tile in {"before": before, "after": after}.items():
        desk.bill(scenario, [tile.daily(VIEWS_A_DAY, hours=(7, 19))])

"""The week as you find it: what runs, what a CTE hides, and what a reservation would cost."""

from lakebill.lab.course import Desk
from lakebill.lab.week import measuring
from lakebill.lab.week.books import ON_DEMAND, RESERVATION, Books, assumed_scale
from lakebill.pricing.sizing_report import print_sizings
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes, format_count

PLAIN_CTE = """
    with deliveries as (select * from raw.sales_lines)
    select sum(amount) from deliveries
    where sold_at >= timestamp '2026-10-18 00:00 UTC' and sold_at < timestamp '2026-10-25 00:00 UTC'
"""


def main(desk: Desk) -> None:
    week = measuring.kept(desk.starter)
    counted = [(statement, len(runs)) for statement, runs in week.runs()]
    print_table(
        ["statement", "kind", "read (measured)", "runs a week (assumed)", "read a week"],
        (
            [
                one.name,
                one.kind,
                format_bytes(one.scanned_bytes),
                format_count(runs),
                format_bytes(one.scanned_bytes * runs),
            ]
            for one, runs in sorted(counted, key=lambda pair: -pair[0].scanned_bytes * pair[1])
        ),
        text_columns=(0, 1),
    )

    plain = format_bytes(desk.starter.query("plain_cte", PLAIN_CTE).scanned_bytes)
    ranked = format_bytes(week.tile("weekly_revenue").scanned_bytes)
    say(f"\nOne week, filtered outside a plain CTE, reads {plain}.")
    say(f"Outside weekly_revenue's CTE, which numbers its rows, it reads {ranked}.\n")
    desk.figure("plain_cte", plain)

    books = Books(desk.starter)
    books.add("before", week.arrivals(assumed_scale(desk.lab)))
    plans = [books.plan(ON_DEMAND), books.plan(RESERVATION)]
    print_sizings({"simulated/before": books.size("before", plans)})

"""All that finance has told you."""

from lakebill.lab.course import Desk
from lakebill.lab.week import measuring
from lakebill.terminal import print_table
from lakebill.units import format_count, format_money

from .begin import open_books


def main(desk: Desk) -> None:
    books = open_books(desk, measuring.kept(desk.attempt))
    totals = {week: books.spend(week).total for week in ("usual", "before")}
    print_table(
        ["week (simulated)", "queries", "USD (modelled)"],
        (
            [f"simulated/{week}", format_count(total.queries), format_money(total.cost)]
            for week, total in totals.items()
        ),
    )
    desk.figure("usual", format_money(totals["usual"].cost))

"""Each team's plan keeps its queries from queueing, for little more than the cheapest that does."""

from lakebill import pricing
from lakebill.lab.course import Desk
from lakebill.lab.week import conditions

from .teams import SLOTS_WANTED, open_books


def main(desk: Desk) -> None:
    books = open_books(desk)
    for team in SLOTS_WANTED:
        before, after = (
            pricing.load_plan(team, project.folder / "cost")
            for project in (desk.starter, desk.attempt)
        )
        conditions.require_cheapest_plan(desk, books, team, after)
        desk.report("before", books.bill(team, before), period="week")
        desk.report("after", books.bill(team, after), period="week")

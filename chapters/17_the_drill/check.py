"""Viewers see the same rows, as fresh, for three fifths of the doubled bill."""

from lakebill.lab.course import Desk
from lakebill.lab.week import conditions, measuring
from lakebill.lab.week.books import assumed_scale

from .begin import open_books


def main(desk: Desk) -> None:
    doubled = measuring.kept(desk.attempt)
    after = measuring.measure(desk.attempt, doubled.tiles)
    books = open_books(desk, doubled)
    books.add("after", after.arrivals(assumed_scale(desk.lab)))

    conditions.require_viewers_served(desk, measuring.kept(desk.starter), after)
    conditions.require_cut(desk, books, "the bill falls by 40%", to_share=0.6)

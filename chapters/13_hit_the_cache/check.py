"""The tiles show the same rows on any day, and miss the cache only when their tables change."""

from collections import Counter
from datetime import timedelta

from lakebill.lab.course import Desk
from lakebill.lab.week.books import ON_DEMAND, Books
from lakebill.lab.week.conditions import require_cut, require_none
from lakebill.units import format_count

from . import portal


def main(desk: Desk) -> None:
    # Two days, so that no date written into a tile can be right.
    moments = (portal.MEASURED_AT, portal.MEASURED_AT - timedelta(days=1 + desk.salt % 5, hours=3))
    require_none(
        desk,
        "every tile gives the same answer, on any day",
        (
            f"{tile} shows other rows at {now:%H:%M on %d %B}."
            for tile in portal.TILES
            for now in moments
            if desk.lab.rows(portal.fill_in(portal.template(desk.starter, tile), now))
            != desk.lab.rows(portal.fill_in(portal.template(desk.attempt, tile), now))
        ),
    )

    books, after = Books(desk.attempt), list(portal.views(desk.attempt))
    for week, views in (("before", list(portal.views(desk.starter))), ("after", after)):
        books.add(week, (view.arrival for view in views))
    require_cut(desk, books, "the week's bill is at most half", to_share=0.5, plan=ON_DEMAND)

    missed = Counter((view.tile, view.missed_because) for view in after if view.missed_because)
    require_none(
        desk,
        "a tile misses the cache only when its table has changed",
        (
            f"{tile} misses {views:,} times a week because {reason}."
            for (tile, reason), views in missed.items()
            if reason in (portal.NEW_TEXT, portal.UNCACHEABLE)
        ),
    )
    for tile, assumed in portal.TILES.items():
        misses = sum(views for (name, _), views in missed.items() if name == tile)
        desk.figure(f"{tile}_views", format_count(len(assumed.views())), tolerance=0)
        desk.figure(f"{tile}_misses", format_count(misses), tolerance=0)

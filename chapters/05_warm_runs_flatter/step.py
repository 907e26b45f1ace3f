"""One tile, on a catalog with no cache and on one that keeps small files in memory."""

from lakebill.lab.course import Desk
from lakebill.lab.tiles import CACHING_CATALOG
from lakebill.terminal import print_table
from lakebill.units import format_bytes

from .prepare import gets, view


def main(desk: Desk) -> None:
    view(desk.starter, "warm-up", CACHING_CATALOG)
    views = {
        "cold": view(desk.starter, "cold view"),
        "warm": view(desk.starter, "warm view", CACHING_CATALOG),
    }
    measured = {
        name: (str(gets(desk, spent)), format_bytes(spent.scanned_bytes))
        for name, spent in views.items()
    }
    print_table(
        ["view (measured)", "GET", "read"], ([name, *row] for name, row in measured.items())
    )

    for name, (requests, read) in measured.items():
        desk.figure(f"{name}_gets", requests)
        desk.figure(f"{name}_read", read)

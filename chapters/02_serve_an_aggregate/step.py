"""What the pruned tile still reads, against what it shows."""

from lakebill.lab import show
from lakebill.lab.course import Desk
from lakebill.terminal import say
from lakebill.units import format_bytes, format_count

from .prepare import go_back_to_last_night, view


def main(desk: Desk) -> None:
    go_back_to_last_night(desk)
    tile = view(desk, desk.starter)
    show.meters("tile", {tile.name: tile.totals})

    lines = format_count(sum(row[1] for row in tile.rows))
    say(f"\nEvery view adds up the same {lines} sales lines, to show {len(tile.rows)} rows.")
    desk.figure("tile", format_bytes(tile.scanned_bytes))
    desk.figure("lines", lines)
    desk.figure("rows", str(len(tile.rows)))

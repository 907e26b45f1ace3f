"""Trino reads the table again for the same text. A result cache would not, with exceptions."""

from collections import Counter

from lakebill.lab.course import Desk
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes, format_count

from . import portal


def main(desk: Desk) -> None:
    sql = portal.fill_in(portal.template(desk.starter, "stock_gaps"), portal.MEASURED_AT)
    for view in ("first", "second"):
        scanned = format_bytes(desk.starter.query(view, sql).scanned_bytes)
        say(f"The {view} run of one text on Trino reads {scanned} (measured).")
        desk.figure(view, scanned)

    outcomes = Counter((view.tile, view.missed_because) for view in portal.views(desk.starter))
    say()
    print_table(
        ["tile", "views a week (assumed)", "with BigQuery's cache (modelled)"],
        (
            [tile, format_count(views), f"miss: {reason}" if reason else "hit"]
            for (tile, reason), views in outcomes.items()
        ),
        text_columns=(0, 2),
    )

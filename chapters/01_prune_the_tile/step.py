"""One week, asked for in seven ways."""

from lakebill.lab import show
from lakebill.lab.course import Desk
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes

from .prepare import view


def main(desk: Desk) -> None:
    tile = view(desk, desk.starter)
    show.meters("tile", {tile.name: tile.totals})
    desk.figure("tile", format_bytes(tile.scanned_bytes))
    desk.figure("days", str(desk.retailer.days))

    shapes = {
        path.stem: desk.starter.query(path.stem, path.read_text(), schema=desk.schema)
        for path in sorted(desk.starter.folder.glob("sql/shapes/*.sql"))
    }
    london = shapes["4_london_date"].rows
    say()
    print_table(
        ["filter in sql/shapes (measured)", "read", "London's week"],
        (
            [name, format_bytes(shape.scanned_bytes), show.yes_or_no(shape.rows == london)]
            for name, shape in shapes.items()
        ),
    )
    for name, shape in shapes.items():
        desk.figure(name, format_bytes(shape.scanned_bytes))

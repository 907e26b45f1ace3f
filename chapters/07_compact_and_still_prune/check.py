"""The table is compacted, holds the same rows, and the tile reads no more than it used to."""

from lakebill.lab.course import Desk
from lakebill.lab.retailer import LATE_DAYS
from lakebill.units import format_bytes

from .prepare import compact, count_files, days

VIEWS_A_DAY = 300


def main(desk: Desk) -> None:
    as_loaded, before = desk.starter.spent("as loaded"), desk.starter.spent("compacted")
    after = compact(desk, desk.attempt)

    desk.require_same(
        "the table holds the same rows",
        f"SELECT * FROM {desk.starter.schema}.sales_lines",
        "SELECT * FROM sales_lines",
    )
    files, most_files = count_files(desk.attempt), len(days(desk)) + LATE_DAYS
    desk.require(
        "the small files are merged",
        files <= most_files,
        f"The table has {files} files. One for each day would make {most_files}.",
    )
    desk.require_fewer(
        "the tile prunes as well as it did before compaction",
        before.scanned_bytes,
        after.scanned_bytes,
        times=before.scanned_bytes / as_loaded.scanned_bytes,
    )

    desk.figure("files_after", str(files))
    desk.figure("read_after", format_bytes(after.scanned_bytes))
    for scenario, tile in {"before": before, "after": after}.items():
        desk.bill(scenario, [tile.daily(VIEWS_A_DAY, hours=(7, 19))])

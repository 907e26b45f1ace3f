"""The same tile, before and after the nightly compaction."""

from lakebill.lab.course import Desk
from lakebill.terminal import print_table
from lakebill.units import format_bytes

from .prepare import count_files


def main(desk: Desk) -> None:
    project = desk.starter  # compacted and measured when the chapter was prepared
    measured = {
        name: (str(count_files(project, version)), format_bytes(project.spent(name).scanned_bytes))
        for name, version in {"as loaded": "eve", "compacted": "main"}.items()
    }
    print_table(
        ["table (measured)", "files", "the tile reads"],
        ([name, *row] for name, row in measured.items()),
    )

    for name, (files, read) in measured.items():
        desk.figure(f"{name.split()[-1]}_files", files, tolerance=0.5)
        desk.figure(f"{name.split()[-1]}_read", read)

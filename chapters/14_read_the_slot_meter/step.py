"""Two joins that read little. One piles its rows on a single slot, and one multiplies them."""

from lakebill.lab.course import Desk
from lakebill.terminal import print_table
from lakebill.units import format_bytes, format_count

from . import slots


def main(desk: Desk) -> None:
    trials = [(slots.SKEWED, 4), (slots.SKEWED, 16), (slots.SKEWED, 64), (slots.FANNED_OUT, 16)]
    works = {trial: slots.run(desk.starter, *trial) for trial in trials}
    print_table(
        ["query (measured)", "slots", "read", "CPU s", "rows joined", "rows on the busiest slot"],
        (
            [
                name,
                format_count(count),
                format_bytes(work.spent.scanned_bytes),
                format_count(work.spent.totals.cpu_seconds, 2),
                format_count(work.joined_rows),
                format_count(work.busiest_rows),
            ]
            for (name, count), work in works.items()
        ),
    )
    for (name, count), work in works.items():
        desk.figure(f"{name}.{count}.busiest", format_count(work.busiest_rows))
        desk.figure(f"{name}.{count}.even", format_count(work.joined_rows / count))

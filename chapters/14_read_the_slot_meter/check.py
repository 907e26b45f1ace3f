"""Both queries give the same answers, from joins that handle far fewer rows."""

from lakebill.lab.course import Desk
from lakebill.lab.week.books import RESERVATION
from lakebill.units import format_bytes, format_count

from . import slots
from .slots import FANNED_OUT, SKEWED

RUNS_PER_DAY = 24  # assumed


def main(desk: Desk) -> None:
    before, after = (
        {name: slots.run(project, name) for name in (SKEWED, FANNED_OUT)}
        for project in (desk.starter, desk.attempt)
    )
    for name in (SKEWED, FANNED_OUT):
        desk.require_same(
            f"{name} gives the same answer",
            desk.starter.sql(f"{name}.sql"),
            desk.attempt.sql(f"{name}.sql"),
            vary={"sales_lines": "store_id < 200"},
        )
    desk.require_fewer(
        f"{SKEWED} hands its busiest slot a quarter of the rows",
        before[SKEWED].busiest_rows,
        after[SKEWED].busiest_rows,
        times=4,
        unit=format_count,
    )
    desk.require_fewer(
        f"{FANNED_OUT} joins a fifth of the rows",
        before[FANNED_OUT].joined_rows,
        after[FANNED_OUT].joined_rows,
        times=5,
        unit=format_count,
    )

    for side, works in {"before": before, "after": after}.items():
        desk.bill(side, [work.spent.daily(RUNS_PER_DAY) for work in works.values()], RESERVATION)
        for name, work in works.items():
            desk.figure(f"{name}.{side}.read", format_bytes(work.spent.scanned_bytes))
            desk.figure(f"{name}.{side}.joined", format_count(work.joined_rows))
            desk.figure(f"{name}.{side}.busiest", format_count(work.busiest_rows))

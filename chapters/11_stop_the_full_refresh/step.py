"""The day's bytes, job by job, and how few jobs make most of them."""

from lakebill.lab.adverts import Day
from lakebill.lab.course import Desk
from lakebill.terminal import say
from lakebill.units import format_bytes

from .prepare import PER_DAY, RUNS_PER_DAY


def main(desk: Desk) -> None:
    day = Day.recorded(desk.starter, PER_DAY)
    day.show("the day")

    few = Day([job for job in day.jobs if job.spent.name in {*RUNS_PER_DAY, "page_explorer"}])
    of_jobs = sum(job.per_day for job in few.jobs) / sum(PER_DAY.values())
    of_bytes = few.scanned_bytes / day.scanned_bytes
    say(f"\nThe refreshes and the explorer are {of_jobs:.0%} of jobs, and {of_bytes:.0%} of bytes.")

    desk.figure("of_jobs", f"{of_jobs:.0%}")
    desk.figure("of_bytes", f"{of_bytes:.0%}")
    for job in day.jobs:
        name = job.spent.name.replace(" ", "_")
        # An unsorted table has its rows in another order after each build.
        desk.figure(f"before.{name}", format_bytes(job.spent.scanned_bytes), tolerance=0.25)

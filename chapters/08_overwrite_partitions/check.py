"""A week of daily runs and its backfill lose no event, and fit the budget."""

from datetime import date

from lakebill.errors import LakebillError
from lakebill.lab import adverts
from lakebill.lab.adverts import Day, Job
from lakebill.lab.course import Desk, Project, Spent
from lakebill.units import format_bytes

from .prepare import WEEK, go_back_a_week, run_day

DAYS_ALLOWED = 19  # finance's budget: a seventh of what the merge reads of 135 days
BACKFILL_DAYS = "sql/backfill_days.sql"


def main(desk: Desk) -> None:
    before = Day.recorded(desk.starter, {str(WEEK[0]): 1})
    times = adverts.history_days(desk) / DAYS_ALLOWED

    go_back_a_week(desk, desk.attempt)
    first = run_day(desk.attempt, WEEK[0])
    if first.scanned_bytes * times > before.scanned_bytes:  # no need to sit through the week
        after = Day([Job(first)])
    else:
        rest = [run_day(desk.attempt, day) for day in WEEK[1:]]
        today = adverts.reconcile(desk, desk.attempt.schema, since=WEEK[-1])
        desk.require("a daily run loads its own day", today.agrees, str(today))
        after = Day([Job(run, 1 / len(WEEK)) for run in (first, *rest, *backfill(desk.attempt))])
        found = adverts.reconcile(desk, desk.attempt.schema)
        desk.require("after a week, the fact agrees with its source", found.agrees, str(found))
    desk.require_fewer(
        "a day fits the budget, with its share of the backfill",
        before.scanned_bytes,
        after.scanned_bytes,
        times=times,
    )

    desk.figure("solved", format_bytes(after.scanned_bytes))
    desk.figure("fall", f"{before.scanned_bytes / (after.scanned_bytes or 1):.1f}x")
    desk.bill("before", before.recurring)
    desk.bill("after", after.recurring)


def backfill(project: Project) -> list[Spent]:
    """As a scheduler would: ask which days, then have dbt rebuild them."""
    asked = project.query("backfill days", project.sql(BACKFILL_DAYS))
    if not all(len(row) == 1 and type(row[0]) is date for row in asked.rows):
        raise LakebillError(f"{BACKFILL_DAYS} must return one column, of dates that are not null.")
    if not asked.rows:
        return [asked]
    days = sorted({day for (day,) in asked.rows})
    return [asked, project.dbt("run", name="backfill", variables={"backfill_days": days})]

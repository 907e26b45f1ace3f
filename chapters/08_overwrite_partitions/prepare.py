"""The fact as last week's backfill left it, and one day of the merge."""

from datetime import date, timedelta

from lakebill.lab import adverts
from lakebill.lab.course import Desk, Project, Spent
from lakebill.lab.retailer import RUN_DAY

WEEK = [RUN_DAY - timedelta(days=back) for back in reversed(range(7))]


def main(desk: Desk) -> None:
    adverts.load(desk)
    go_back_a_week(desk, desk.starter)
    run_day(desk.starter, WEEK[0])


def go_back_a_week(desk: Desk, project: Project) -> None:
    deployed, eve = desk.starter.into(project.schema), WEEK[0] - timedelta(days=1)
    project.restore(lambda: deployed.build("run", variables={"run_date": eve}))


def run_day(project: Project, day: date) -> Spent:
    return project.dbt("run", name=str(day), variables={"run_date": day})

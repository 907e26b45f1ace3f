"""A day of the pipeline and its dashboards, as they start."""

from lakebill.lab import adverts
from lakebill.lab.adverts import Adverts, Day
from lakebill.lab.course import Desk, Project

RUNS_PER_DAY = {"first run": 1, "later run": 17}
VIEWS_PER_DAY = {
    "page_explorer": 6,
    "customer_clicks": 160,
    "customer_funnel": 80,
    "customer_picker": 336,
}
PER_DAY = RUNS_PER_DAY | VIEWS_PER_DAY
MIDNIGHT = "2026-10-28 00:00"


def main(desk: Desk) -> None:
    adverts.load(desk)
    customers = Adverts(desk.retailer.seed, days=1).customers()
    desk.lab.catalog.create_table((desk.schema, "dim_customer"), customers.schema).append(customers)
    live_a_day(desk.starter)


def live_a_day(project: Project) -> Day:
    """One later run, with a whole day's deliveries to load, stands for each of the 17."""
    project.dbt("run", "--full-refresh", name="first run", variables={"until": MIDNIGHT})
    project.dbt("run", name="later run")
    for tile in VIEWS_PER_DAY:
        project.query(tile, project.sql(f"sql/tiles/{tile}.sql"))
    return Day.recorded(project, PER_DAY)

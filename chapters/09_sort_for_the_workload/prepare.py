"""October's partition of the fact, sorted by event_id, and a day of the work that reads it."""

from lakebill.lab.adverts import Adverts, Day, Job, view_tiles
from lakebill.lab.course import Desk, Project
from lakebill.lab.retailer import RUN_DAY

EVENTS_PER_DAY = 20_000  # enough that a row group's columns outweigh the footer read with them
MODELS = "six models"
VIEWS_PER_DAY = {
    "customer_clicks": 800,
    "customer_funnel": 400,
    "top_sellers": 150,
    "site_spend": 50,
}


def main(desk: Desk) -> None:
    october = Adverts(desk.retailer.seed, RUN_DAY.day, EVENTS_PER_DAY)
    for name, rows in {"events": october.events(), "dim_customer": october.customers()}.items():
        desk.lab.catalog.create_table((desk.schema, name), rows.schema).append(rows)
    desk.starter.build("run", "--select", "fct_events")
    live_a_day(desk.starter)


def live_a_day(workload: Project) -> Day:
    models = workload.dbt("run", "--select", "joins", name=MODELS)
    return Day([Job(models), *view_tiles(workload, VIEWS_PER_DAY)])


def starters_day(desk: Desk) -> Day:
    return Day.recorded(desk.starter, {MODELS: 1, **VIEWS_PER_DAY})

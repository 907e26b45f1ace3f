"""The fact, and a day of the tiles that read it."""

from lakebill.lab import adverts
from lakebill.lab.adverts import Adverts
from lakebill.lab.course import Desk

VIEWS_PER_DAY = {
    "customer_clicks": 750,
    "customer_funnel": 350,
    "top_sellers": 150,
    "customer_reach": 100,
    "site_spend": 50,
}
BUDGET_SHARE = 1 / 7  # of what the tiles read at the start


def main(desk: Desk) -> None:
    restore_fact(desk)
    adverts.view_tiles(desk.starter, VIEWS_PER_DAY)


def restore_fact(desk: Desk) -> None:
    def build() -> None:
        events = Adverts(desk.retailer.seed, adverts.history_days(desk)).events()
        desk.lab.catalog.create_table((desk.schema, "loaded"), events.schema).append(events)
        trino = desk.lab.trino(desk.schema)
        trino.run(
            "CREATE TABLE fct_events WITH (partitioning = ARRAY['month(event_date)']) "
            "AS TABLE loaded"
        )
        trino.run("DROP TABLE loaded")

    desk.restore(build)

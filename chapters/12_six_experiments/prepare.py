"""The same events in five layouts. A file stands for a block, and each is above 3 MB."""

import pyarrow as pa
from pyiceberg.transforms import IdentityTransform

from lakebill.lab.adverts import Adverts
from lakebill.lab.course import Desk

DAYS = 150  # June to October
FILES = 10
CAP_BYTES = 32 * 2**20
REPORT = "sql/week_of_pages.sql"
BY_DATE = ["event_date", "customer_id", "event_type"]
BY_CUSTOMER = ["customer_id", "event_type", "event_date"]
MONTHLY = "partitioning = ARRAY['month(event_date)']"


def main(desk: Desk) -> None:
    events = Adverts(desk.retailer.seed, DAYS).events()
    for name, order in {"plain": [], "by_date": BY_DATE, "by_customer": BY_CUSTOMER}.items():
        write(desk, name, events, order)

    trino = desk.lab.trino(desk.schema)
    trino.run(f"CREATE TABLE by_month WITH ({MONTHLY}) AS TABLE plain")
    trino.run(
        f"CREATE TABLE by_month_and_date WITH ({MONTHLY}, sorted_by = ARRAY{BY_DATE}) "
        "AS SELECT * FROM plain WHERE day(event_date) <= 14"
    )
    trino.run("INSERT INTO by_month_and_date SELECT * FROM plain WHERE day(event_date) > 14")

    desk.starter.query("report", desk.starter.sql(REPORT), schema=desk.schema)


def write(desk: Desk, name: str, events: pa.Table, order: list[str]) -> None:
    """Sorted across files, as clustering is. Trino's sorted_by sorts only within each."""
    with desk.lab.catalog.create_table_transaction((desk.schema, name), events.schema) as table:
        if order:
            events = events.sort_by([(column, "ascending") for column in order])
            with table.update_sort_order() as sorting:
                for column in order:
                    sorting.asc(column, IdentityTransform())
        rows_per_file = len(events) // FILES + 1
        for first in range(0, len(events), rows_per_file):
            table.append(events.slice(first, rows_per_file))

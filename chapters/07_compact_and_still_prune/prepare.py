"""An unpartitioned table as its loader leaves it, with the tile viewed before and after upkeep."""

from datetime import date
from uuid import uuid4

import pyarrow.parquet as pq

from lakebill.files import sql_beside
from lakebill.lab.course import Desk, Project, Spent

TILE = sql_beside(__file__, "baskets_last_week")
LOADS_A_DAY = 2
MOST_DAYS = 70


def main(desk: Desk) -> None:
    desk.starter.restore(lambda: load(desk, desk.starter.schema))
    desk.starter.query("as loaded", TILE)
    compact(desk, desk.starter)


def compact(desk: Desk, project: Project) -> Spent:
    """Run the project's upkeep on a table as it was loaded. Returns a view of the tile."""
    project.restore(lambda: load(desk, project.schema))
    trino = desk.lab.trino(project.schema)
    for statement in project.script("sql/compact.sql"):
        trino.run(statement)
    return project.query("compacted", TILE)


def count_files(project: Project, version: str = "main") -> int:
    """The tag `eve` keeps the table as it was loaded."""
    table = project.lab.catalog.load_table((project.schema, "sales_lines"))
    return len(list(table.scan().use_ref(version).plan_files()))


def days(desk: Desk) -> list[date]:
    return desk.retailer.history[-MOST_DAYS:]


def load(desk: Desk, schema: str) -> None:
    """A file for each load, in one commit."""
    deliveries = [desk.retailer.delivery("sales_lines", day) for day in days(desk)]
    table = desk.lab.catalog.create_table((schema, "sales_lines"), deliveries[0].schema)
    loads = [
        delivery[part * len(delivery) // LOADS_A_DAY : (part + 1) * len(delivery) // LOADS_A_DAY]
        for delivery in deliveries
        for part in range(LOADS_A_DAY)
    ]
    paths = [f"{table.location()}/data/{uuid4().hex}.parquet" for _ in loads]
    for path, rows in zip(paths, loads, strict=True):
        with table.io.new_output(path).create(overwrite=True) as file:
            pq.write_table(rows, file, compression="zstd")
    table.add_files(paths)

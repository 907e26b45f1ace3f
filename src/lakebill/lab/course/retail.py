"""The retailer's sales and refunds, copied for the chapters so that none disturbs the lab's own."""

from datetime import timedelta

import numpy as np
import pyarrow as pa
from pyarrow import csv

from lakebill.files import sql_beside
from lakebill.lab import eve
from lakebill.lab.course.desk import Desk
from lakebill.lab.raw import Raw
from lakebill.lab.retailer import LATE_DAYS, RUN_DAY

SCHEMA = "course_retail"
SOURCES = ("sales_lines", "refunds")
UNSEEN_LINES = 50

# What the project's two facts should hold, whatever has been delivered.
SALES_LINES = sql_beside(__file__, "retail_sales_lines")
REFUNDS = sql_beside(__file__, "retail_refunds")


def on_the_eve(desk: Desk) -> None:
    """Have every delivery before the run's day in place, and none after."""
    desk.once("retail", lambda: _load(desk))
    eve.rewind(desk.lab.catalog, SCHEMA)


def deliver(desk: Desk, also: pa.Table | None = None) -> None:
    """Load the run's day. Some of its sales are new each time, so no answer can be pasted."""
    day = {source: desk.retailer.delivery(source, RUN_DAY) for source in SOURCES}
    more_lines = [_unseen_lines(desk), *([also] if also else [])]
    day["sales_lines"] = pa.concat_tables([day["sales_lines"], *more_lines])
    for source, rows in day.items():
        _raw(desk).table(source).append(rows)


def make_fact(desk: Desk, partitioning: str = "'day(event_ts)'") -> None:
    """fct_sales_line and dim_store in the chapter's schema, for a chapter that runs no dbt."""
    on_the_eve(desk)
    trino = desk.lab.trino(desk.schema)
    trino.run(f"CREATE TABLE dim_store AS SELECT * FROM {SCHEMA}.stores")
    trino.run(
        f"CREATE TABLE fct_sales_line WITH (partitioning = ARRAY[{partitioning}], "
        f"sorted_by = ARRAY['line_id']) AS {SALES_LINES}"
    )


def _load(desk: Desk) -> None:
    as_seeded = csv.ConvertOptions(column_types={"store_id": pa.int32()})
    stores = csv.read_csv("seeds/stores.csv", convert_options=as_seeded)
    stores = stores.join(csv.read_csv("seeds/countries.csv"), "country").sort_by("store_id")
    desk.lab.catalog.create_table((SCHEMA, "stores"), stores.schema).append(stores)
    for source in SOURCES:
        _raw(desk).load_source(desk.retailer, source)
    eve.mark(desk.lab.catalog, SCHEMA)


def _raw(desk: Desk) -> Raw:
    return Raw(desk.lab.catalog, f"{desk.lab.bucket_uri}/landing", SCHEMA)


def _unseen_lines(desk: Desk) -> pa.Table:
    """As late as a sale can be, so a window that is one day short loses them."""
    sold = desk.retailer.events("sales_lines", RUN_DAY - timedelta(days=LATE_DAYS))
    lines = sold.take(np.random.default_rng(desk.salt).choice(len(sold), UNSEEN_LINES))
    unseen = {
        "line_id": pa.array(f"{desk.salt:08x}{line:08x}" for line in range(UNSEEN_LINES)),
        "loaded_date": pa.array([RUN_DAY] * UNSEEN_LINES),
    }
    return pa.table({name: unseen.get(name, lines[name]) for name in lines.column_names})

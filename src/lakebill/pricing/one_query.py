"""The cost of a query that has not run, from the bytes that it would read."""

from collections.abc import Sequence
from decimal import Decimal

from lakebill import duck
from lakebill.errors import LakebillError
from lakebill.ledger.tables import QUERIES
from lakebill.pricing.per_query import query_costs
from lakebill.pricing.plan import Plan
from lakebill.pricing.shapes import PerByte


def per_byte(plan: Plan) -> PerByte:
    if not isinstance(plan.compute, PerByte):
        raise LakebillError(
            f"{plan.name} bills time, and this prices bytes alone. "
            "Choose a per-byte plan, such as --plan athena."
        )
    return plan.compute


def cost_of_reading(
    plan: Plan, physical_bytes: int | None, logical_bytes: int | None, table_count: int
) -> Decimal | None:
    """With the plan's rounding and minimums, and before any monthly allowance."""
    return costs_of_reading(plan, [(physical_bytes, logical_bytes, table_count)])[0]


def costs_of_reading(
    plan: Plan, readings: Sequence[tuple[int | None, int | None, int]]
) -> list[Decimal | None]:
    """Of many queries at once, each given as `cost_of_reading` takes it."""
    billed = 1 if per_byte(plan).bytes == "logical" else 0
    if not readings:
        return []
    with duck.connect() as db:
        db.execute(f"CREATE TABLE queries AS {QUERIES.no_rows}")
        db.execute(
            """INSERT INTO queries BY NAME
            SELECT 'trino' AS source, 'finished' AS state, 'select' AS statement_type,
                TIMESTAMP '2000-01-01' AS created_at, 1 AS wall_seconds,
                unnest($1) AS scanned_bytes, unnest($2) AS logical_bytes, unnest($3) AS table_count
            """,
            list(map(list, zip(*readings, strict=True))),
        )
        costs = query_costs(db, plan.model_copy(update={"free_allowances": False}))
        rows = db.sql(f"SELECT {costs.units_sql} FROM queries ORDER BY rowid").fetchall()
    return [
        None if reading[billed] is None else costs.cost(int(units))
        for reading, (units,) in zip(readings, rows, strict=True)
    ]

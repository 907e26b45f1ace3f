"""What is published: the ledger's tables, each query's owner and cost, and the FOCUS rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from lakebill import pricing
from lakebill.files import sql_beside
from lakebill.ledger.parquet import literal
from lakebill.ledger.tables import TABLES
from lakebill.showback import Spend
from lakebill.sqltext import mask_emails

MONEY = pa.decimal128(38, 18)
# Free text can hold anything. The table `shapes` has each statement with its literals masked.
_WITHHELD = ("query_text", "client_info")


@dataclass(frozen=True)
class Source:
    """A table's rows as SQL. The first column is `day`, by which they are replaced."""

    name: str
    sql: str
    finish: Callable[[pa.Table], pa.Table] = lambda rows: rows
    recipe: str = ""  # whatever else `finish` depends on
    complete_from: date = date.max  # from this day on, a day with no rows now has none published


def sources(spend: Spend, bill: pricing.Bill, work_dir: Path) -> Iterator[Source]:
    for name, table in TABLES.items():
        columns = ", ".join(f'"{column}"' for column in table.columns if column not in _WITHHELD)
        yield Source(name, f"SELECT {table.dated_by}::DATE AS day, {columns} FROM {name}")
    for derived in (_costs(spend, bill), _shapes(spend)):
        yield replace(derived, complete_from=bill.periods[0].start.date())

    path = work_dir / "focus.parquet"
    pricing.write_focus(bill, path)
    yield Source(
        "focus", f"SELECT BillingPeriodStart::DATE AS day, * FROM read_parquet({literal(path)})"
    )


def masked(rows: pa.Table) -> pa.Table:
    return pa.table([_masked(column.combine_chunks()) for column in rows.columns], rows.schema)


def _costs(spend: Spend, bill: pricing.Bill) -> Source:
    """A row for each query, and where the plan bills time, one for each month's idle."""
    idle = [
        {"day": line.period.start.date(), "cost": f"{line.cost:f}"}
        for line in bill.lines
        if line.idle
    ]
    spend.db.register(
        "idle_lines", pa.Table.from_pylist(idle, pa.schema({"day": pa.date32(), "cost": "string"}))
    )
    sql = sql_beside(__file__, "costs")
    sql = sql.format(
        spend=spend.rows("spend"),
        plan=literal(spend.plan.name),
        currency=literal(spend.plan.currency),
        idle_owner=literal(spend.plan.idle_owner),
    )
    # A price per byte has more places than DuckDB's decimals can multiply by.
    rate = pa.scalar(Decimal(f"{spend.costs.cost(1):.32f}"), pa.decimal256(37, 32))

    def price(rows: pa.Table) -> pa.Table:
        exact = pc.multiply(rows["units"].cast(pa.decimal256(38, 12)), rate)
        cost = pc.coalesce(rows["idle_cost"], pc.round(exact, MONEY.scale).cast(MONEY))
        return rows.drop_columns(["units", "idle_cost"]).append_column("cost", cost)

    return Source("costs", sql, price, recipe=str(rate))


def _shapes(spend: Spend) -> Source:
    first_seen = f"""
        SELECT min(day) AS day, shape_id FROM {spend.rows("spend")}
        WHERE shape_id IS NOT NULL GROUP BY shape_id"""

    def add_text(rows: pa.Table) -> pa.Table:
        ids = rows["shape_id"].to_pylist()
        texts = spend.sql_of(dict(zip(ids, rows["day"].to_pylist(), strict=True)))
        return rows.append_column("masked_sql", pa.array(map(texts.get, ids), pa.string()))

    return Source("shapes", first_seen, add_text)


def _masked(column: pa.Array) -> pa.Array:
    if pa.types.is_list(column.type):
        values = _masked(column.values)
        return pa.ListArray.from_arrays(column.offsets, values, column.type, mask=column.is_null())
    if not (pa.types.is_string(column.type) and pc.any(pc.match_substring(column, "@")).as_py()):
        return column
    encoded = column.dictionary_encode()
    return pa.array(map(mask_emails, encoded.dictionary.to_pylist())).take(encoded.indices)

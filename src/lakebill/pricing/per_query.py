"""Each query's part of the engine's cost, in a form that other reports can group in SQL."""

from dataclasses import dataclass
from decimal import Decimal
from typing import overload

import duckdb

from lakebill.ledger import Selection
from lakebill.pricing import meters
from lakebill.pricing.bill import charge, total_cost, unit_prices
from lakebill.pricing.engine import meter_engine, scan_sku
from lakebill.pricing.plan import Plan
from lakebill.pricing.shapes import PerByte
from lakebill.pricing.workload import Workload, observed_workload

_ONE_SPENDER = "SELECT *, {'name': 'queries'} AS spender FROM queries"


@dataclass(frozen=True)
class QueryCosts:
    """Any group of queries costs `cost(sum(units * share))`. The SQL is over `queries`."""

    billed_bytes_sql: str  # null on plans that bill time
    units_sql: str  # whole bytes or microseconds, which depend on the plan alone; null if unknown
    share_sql: str  # below 1 in a month when queries overlap on a warehouse or overload a cluster
    cost_per_unit: Decimal
    idle: Decimal | None
    notes: list[str]

    @overload
    def cost(self, units: int | Decimal) -> Decimal: ...
    @overload
    def cost(self, units: None) -> None: ...
    def cost(self, units: int | Decimal | None) -> Decimal | None:
        return None if units is None else units * self.cost_per_unit


def query_costs(
    db: duckdb.DuckDBPyConnection,
    plan: Plan,
    selection: Selection | None = None,
    workload: Workload | None = None,
) -> QueryCosts:
    """Where volume bands or commitments give several prices, every query pays their average.

    The prices are those of `workload`, and by default of the queries as they ran.
    """
    shape, units_sql = plan.compute, meters.demand_sql(plan)
    is_per_byte = isinstance(shape, PerByte)
    if is_per_byte and len(shape.price.volume_bands(with_allowance=plan.free_allowances)) == 1:
        *_, price = unit_prices(scan_sku(plan), shape.price.amount, plan)
        sources = [source for (source,) in db.sql("SELECT DISTINCT source FROM queries").fetchall()]
        notes = meters.conversion_notes(plan, sources)
        return QueryCosts(units_sql, units_sql, "1", price / shape.price.unit_size, None, notes)

    metered, shares = meter_engine(workload or observed_workload(db, selection, _ONE_SPENDER), plan)
    lines = charge(metered.usage, plan)
    used = [line for line in lines if not line.idle]
    units = sum(line.quantity for line in used) * shape.price.unit_size
    months = [f"WHEN created_at < '{p.end}' THEN {share:.12f}" for p, share in shares.items()]
    return QueryCosts(
        billed_bytes_sql=units_sql if is_per_byte else "NULL::BIGINT",
        units_sql=units_sql,
        share_sql=f"(CASE {' '.join(months)} END)::DECIMAL(18, 12)" if months else "1",
        cost_per_unit=total_cost(used) / units if units else Decimal(0),
        idle=None if is_per_byte else total_cost(lines) - total_cost(used),
        notes=metered.notes,
    )

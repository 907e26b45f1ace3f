"""The collector's Prometheus metrics: what was spent lately, and whether recording is healthy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from importlib.resources import files

import duckdb
from prometheus_client.metrics_core import GaugeMetricFamily, Metric

from lakebill.files import sql_beside
from lakebill.ledger import Ledger, Selection


@dataclass(frozen=True)
class Tariff:
    """A plan's price for queries, and the budget that it is held to."""

    currency: str
    units_sql: str  # what the plan bills for one row of `queries`
    cost: Callable[[int | None], Decimal | None]  # of a sum of those units
    monthly_budget: float | None = None


def alert_rules() -> str:
    return (files(__package__) / "alerts.yml").read_text()


def ledger_metrics(
    ledger: Ledger, price: Callable[[duckdb.DuckDBPyConnection], Tariff], now: datetime
) -> Iterator[Metric]:
    with ledger.connect(Selection(since=now - timedelta(days=31))) as db:
        tariff = price(db)
        sql = sql_beside(__file__, "metrics").format(units=tariff.units_sql)
        rows = db.execute(sql, {"now": now}).fetchall()
        [(gaps,)] = db.execute(
            "SELECT count(*) FROM gaps WHERE noticed_at > ?", [now - timedelta(days=1)]
        ).fetchall()

    by = ["window", "client"]
    queries = GaugeMetricFamily("lakebill_queries", "Queries begun in the window.", labels=by)
    scanned = GaugeMetricFamily("lakebill_scanned_bytes", "Bytes scanned, measured.", labels=by)
    cpu = GaugeMetricFamily("lakebill_cpu_seconds", "CPU time, measured.", labels=by)
    cost = GaugeMetricFamily(
        "lakebill_cost", "The queries' cost, modelled by the plan.", labels=[*by, "currency"]
    )
    for window, client, *measured, units in rows:
        for family, value in zip((queries, scanned, cpu), measured, strict=True):
            if value is not None:
                family.add_metric([window, client], value)
        if (amount := tariff.cost(units)) is not None:
            cost.add_metric([window, client, tariff.currency], float(amount))
    yield from (queries, scanned, cpu, cost)

    if tariff.monthly_budget is not None:
        budget = GaugeMetricFamily("lakebill_budget", "For a month.", labels=["currency"])
        budget.add_metric([tariff.currency], tariff.monthly_budget)
        yield budget
    yield GaugeMetricFamily("lakebill_gaps", "Gaps that polling noticed in the last day.", gaps)
    age = now.date() - min(ledger.days("queries"), default=now.date())
    yield GaugeMetricFamily("lakebill_history_seconds", "The ledger's age.", age.total_seconds())

"""Who spends: the bill of a period, grouped by one key."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from lakebill.files import sql_beside
from lakebill.showback.figures import ALL_ROWS, SUMS, Figures, Period, figures, known_sum
from lakebill.showback.keys import COST_BAND, Key, parse_key
from lakebill.showback.spend import Spend

MOST = Decimal("0.8")
STATUSES = ("attributed", "shared", "idle", "unattributed", "lakebill")

_LINES = ("named", "more", "other", *STATUSES[1:])


@dataclass(frozen=True)
class _Named:
    name: str
    line: str  # named; more (past the limit); other (attributed, but not by this key); or a status
    id: str | None
    kind: str | None
    environment: str | None


@dataclass(frozen=True)
class Row(Figures, _Named):
    test_cost: Decimal | None = None  # the part of a model's cost that is its tests'
    sql: str | None = None


@dataclass(frozen=True)
class Way:
    """One way in which queries were attributed, or were not."""

    status: str
    how: str
    queries: int
    cost: Decimal | None


@dataclass(frozen=True)
class Concentration:
    """How few make 80% of the cost: of the named rows, and of all queries."""

    rows: int
    of_rows: int
    queries: int  # within 1%
    of_queries: int


@dataclass(frozen=True)
class Top:
    by: str
    period: Period
    plan: str
    currency: str
    rows: list[Row]  # they add up to the total
    total: Figures
    attribution: dict[str, Decimal | None]  # cost by status, which adds up to the total
    how: list[Way]
    concentration: Concentration
    notes: list[str]


def top(spend: Spend, by: str = "spender", limit: int | None = None) -> Top:
    key = parse_key(by)
    sql = sql_beside(__file__, "top").replace("{sums}", SUMS).replace("{most}", str(MOST))
    limit = limit if limit and key.name != "day" else ALL_ROWS
    sql = sql.replace("{totals}", spend.totals(key))
    lines = spend.fetch(sql, limit=limit, is_attribution=key.is_attribution)
    lines.sort(key=lambda line: (line["id"] or "") if key.name == "day" else line["position"])
    named = [line for line in lines if line["line"] in ("named", "more")]

    rows = [_row(spend, key, line) for line in lines]
    if key.name == "shape":
        examples = spend.sql_of({line["id"]: line["last_day"] for line in named if line["id"]})
        rows = [replace(row, sql=examples.get(row.id or "")) for row in rows]
    if spend.costs.idle is not None:
        idle = _row(spend, key, {"line": "idle"})
        rows.append(replace(idle, cost=spend.costs.idle))

    ways = [
        Way(way["status"], way["how"], way["queries"], spend.costs.cost(way["units"]))
        for way in spend.by_how[:-1]
    ]
    return Top(
        by=key.name,
        period=spend.period,
        plan=spend.plan.name,
        currency=spend.plan.currency,
        rows=sorted(rows, key=lambda row: _LINES.index(row.line)),
        total=spend.total,
        attribution={
            status: known_sum([way.cost for way in ways if way.status == status])
            for status in STATUSES
        }
        | {"idle": spend.costs.idle or Decimal(0)},
        how=ways,
        concentration=Concentration(
            rows=sum(line["names_in_most"] for line in named),
            of_rows=sum(line["names"] for line in named),
            queries=_queries_in_most(spend),
            of_queries=spend.total.queries,
        ),
        notes=spend.notes,
    )


def _row(spend: Spend, key: Key, sums: dict[str, Any]) -> Row:
    line = sums["line"]
    names = {
        "named": spend.shown(sums.get("name")),
        "more": f"({sums.get('names', 0):,} more)",
        "other": "(claimed by an owner)" if key.name == "spender" else f"(no {key.noun})",
    }
    return Row(
        name=names.get(line, f"({line})"),
        line=line,
        id=spend.shown(sums.get("id")),
        kind=sums.get("kind"),
        environment=spend.shown(sums.get("environment")),
        test_cost=spend.costs.cost(sums.get("test_units", 0)) if key.name == "model" else None,
        **figures(sums, spend.costs),
    )


def _queries_in_most(spend: Spend) -> int:
    bands = spend.db.sql(f"""
        SELECT sum(queries), sum(units) FROM {spend.totals(COST_BAND)}
        WHERE id IS NOT NULL GROUP BY id ORDER BY id::INTEGER DESC""").fetchall()
    wanted, needed = MOST * sum(units for _, units in bands), 0
    for queries, units in bands:
        if units >= wanted:
            return int(needed + math.ceil(queries * wanted / units))
        wanted, needed = wanted - units, needed + queries
    return needed

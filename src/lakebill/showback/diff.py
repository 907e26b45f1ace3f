"""Why the bill moved between two runs or periods."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from lakebill.attribution.attributor import ONE_DAY
from lakebill.errors import LakebillError
from lakebill.files import sql_beside
from lakebill.showback.figures import Figures, Period, known_sum
from lakebill.showback.keys import STATEMENT
from lakebill.showback.spend import Spend

CAUSES = {
    "runs": "more or fewer runs",
    "per_run": "more or less per run",
    "changed_sql": "changed SQL",
    "new": "new",
    "gone": "gone",
    "unpriced": "unpriced on one side",
    "price": "average price",
    "idle": "idle",
}


@dataclass(frozen=True)
class Side:
    period: Period
    total: Figures


@dataclass(frozen=True)
class Change:
    name: str
    kind: str | None
    environment: str | None
    runs_before: int
    runs_after: int
    cost_before: Decimal | None
    cost_after: Decimal | None
    change: Decimal  # to the total, which leaves out what is unknown
    causes: dict[str, Decimal]  # those that are not zero; they add up to the change


@dataclass(frozen=True)
class Diff:
    before: Side
    after: Side
    plan: str
    currency: str
    change: Decimal
    causes: dict[str, Decimal]  # they add up to the change, and so do the rows
    rows: list[Change]
    notes: list[str]


def diff(before: Spend, after: Spend, limit: int | None = None) -> Diff:
    """Both must be under one plan. Two runs are compared node for node, whatever their targets."""
    uncovered = [*_uncovered(before, "earlier"), *_uncovered(after, "later")]
    sql = sql_beside(__file__, "diff")
    sql = sql.replace("{before}", before.totals(STATEMENT))
    spenders = after.fetch(
        sql.replace("{after}", after.totals(STATEMENT)), by_environment=not after.selection.run
    )
    rows = [_change(spender, before, after) for spender in spenders]
    rows.sort(key=lambda row: (-abs(row.change), -(row.cost_after or 0), row.name))
    if limit and len(rows) > limit:
        rows[limit:] = [_sum(f"({len(rows) - limit:,} more)", rows[limit:])]
    if before.costs.idle is not None and after.costs.idle is not None:
        was, now = before.costs.idle, after.costs.idle
        rows.append(Change("(idle)", None, None, 0, 0, was, now, now - was, {"idle": now - was}))
    whole = _sum("", rows)
    return Diff(
        before=Side(before.period, before.total),
        after=Side(after.period, after.total),
        plan=after.plan.name,
        currency=after.plan.currency,
        change=whole.change,
        causes=dict.fromkeys(CAUSES, Decimal(0)) | whole.causes,
        rows=rows,
        notes=list(dict.fromkeys(uncovered + before.notes + after.notes)),
    )


def _uncovered(spend: Spend, which: str) -> Iterator[str]:
    """What was spent outside the ledger's days is unknown, and must not pass for nothing."""
    days = spend.ledger.days("queries")
    first_day, last_day = min(days), max(days)
    since, until = spend.selection.since, spend.selection.until
    if until and until <= datetime.combine(first_day, time()):
        raise LakebillError(
            f"The ledger begins on {first_day}, after the {which} period ends. "
            "Compare two runs, or two periods that it covers."
        )
    if since and since.date() < first_day:
        yield f"The ledger begins on {first_day}, so it has only a part of the {which} period."
    if until and until > datetime.combine(last_day, time()) + ONE_DAY:
        yield f"The ledger ends on {last_day}, before the {which} period does."


def _change(spender: dict[str, Any], before: Spend, after: Spend) -> Change:
    was, now = before.costs.cost(spender["units_before"]), after.costs.cost(spender["units_after"])
    if spender["whole_cause"]:
        causes = {spender["whole_cause"]: now - was}
    else:
        causes = {
            name: after.costs.cost(spender[name]) for name in ("runs", "per_run", "changed_sql")
        }
        # Volume bands and commitments give each period its own average price.
        causes["price"] = after.costs.cost(spender["units_before"]) - was
    return Change(
        name=after.shown(spender["name"]),
        kind=spender["kind"],
        environment=after.shown(spender["environment"]),
        runs_before=spender["runs_before"],
        runs_after=spender["runs_after"],
        cost_before=None if spender["unknown_before"] else was,
        cost_after=None if spender["unknown_after"] else now,
        change=now - was,
        causes={name: cost for name, cost in causes.items() if cost},
    )


def _sum(name: str, rows: list[Change]) -> Change:
    was = known_sum([row.cost_before for row in rows])
    now = known_sum([row.cost_after for row in rows])
    change = sum((row.change for row in rows), Decimal(0))
    causes: dict[str, Decimal] = defaultdict(Decimal)
    for row in rows:
        for cause, cost in row.causes.items():
            causes[cause] += cost
    runs = sum(row.runs_before for row in rows), sum(row.runs_after for row in rows)
    return Change(name, None, None, *runs, was, now, change, dict(causes))

"""Items as a month's money, and against budgets. All of it is modelled."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from lakebill.errors import LakebillError
from lakebill.gate.baseline import Item
from lakebill.gate.policy import Budget, Policy
from lakebill.pricing import Plan
from lakebill.pricing.month import DAYS_OF_WORK
from lakebill.pricing.one_query import costs_of_reading, per_byte

Costs = dict[str, Decimal | None]


@dataclass(frozen=True)
class Spending:
    team: str | None
    per: str  # day or month
    unit: str  # bytes, or a currency
    budget: Decimal
    spent: Decimal | None
    fails: bool


def check_plan(policy: Policy, plan: Plan) -> None:
    per_byte(plan)
    if others := policy.currencies - {plan.currency}:
        raise LakebillError(
            f"gate.toml has an amount in {min(others)}, and the plan {plan.name} is in "
            f"{plan.currency}. Use the plan's currency."
        )


def monthly_costs(items: Mapping[str, Item], policy: Policy, plan: Plan) -> Costs:
    """Scaling comes before the plan's minimum, which an item pays once."""

    def scaled(size_bytes: int | None) -> int | None:
        return None if size_bytes is None else round(size_bytes * policy.scale)

    readings = [
        (scaled(item.scanned_bytes), scaled(item.logical_bytes), len(item.reads))
        for item in items.values()
    ]
    return {
        name: None if cost is None else cost * policy.times_a_month(name)
        for name, cost in zip(items, costs_of_reading(plan, readings), strict=True)
    }


def total(amounts: Iterable[Decimal | None]) -> Decimal | None:
    listed = list(amounts)
    return None if None in listed else sum(filter(None, listed), Decimal(0))


def spending(budget: Budget, items: Mapping[str, Item], costs: Costs, policy: Policy) -> Spending:
    """A budget that cannot be checked fails, as does one for a team that owns nothing."""
    limit = budget.per_day or budget.per_month
    assert limit
    team = budget.team and budget.team.casefold()
    own = [name for name, item in items.items() if team in (None, (item.team or "").casefold())]

    def in_a_month(name: str) -> Decimal | None:
        if limit.currency:
            return costs[name]
        size = items[name].scanned_bytes
        return None if size is None else size * policy.scale * policy.times_a_month(name)

    spent = total(map(in_a_month, own)) if own else None
    if spent and budget.per_day:
        spent /= DAYS_OF_WORK
    return Spending(
        team=budget.team,
        per="day" if budget.per_day else "month",
        unit=limit.currency or "bytes",
        budget=limit.amount,
        spent=spent,
        fails=spent is None or spent > limit.amount,
    )

"""What one of each thing costs: a view, a run, a query, a GiB kept."""

from dataclasses import dataclass
from decimal import Decimal

from lakebill import pricing
from lakebill.report.drill import Branch
from lakebill.report.month import LeftOutError, Month

_SPENDERS = 8


@dataclass(frozen=True)
class UnitCost:
    name: str
    cost: Decimal
    cost_after: Decimal | None = None  # in the last scenario


def unit_costs(month: Month, tree: Branch) -> list[UnitCost]:
    costs = _of_bill(month.bill)
    if month.recent:
        costs = _of_spenders(month, tree) | costs
    if not costs:
        raise LeftOutError("No query has the figure that this plan bills.")
    after = _of_bill(month.scenarios[-1].bill) if month.scenarios[1:] else {}
    return [UnitCost(name, cost, after.get(name)) for name, cost in costs.items()]


def _of_bill(bill: pricing.Bill) -> dict[str, Decimal]:
    costs = {f"{name}, each time": cost for name, cost in bill.unit_costs.items()}
    if per_gib := bill.storage_cost_per_live_gib:
        costs["A live GiB for a month, with all other storage"] = per_gib
    return costs


def _of_spenders(month: Month, tree: Branch) -> dict[str, Decimal]:
    total = month.spend.total
    priced = (total.queries - total.unpriced_queries) * month.bills_a_month
    costs = {"The average query": month.engine_cost / priced} if priced else {}
    spenders = [path[-1] for path in tree.walk() if len(path) == 3 and path[-1].kind]
    for spender in sorted(spenders, key=lambda branch: -(branch.cost or 0))[:_SPENDERS]:
        if spender.cost and spender.runs:
            once = "view" if spender.kind in ("tile", "dashboard") else "run"
            costs[f"One {once} of {spender.name}"] = spender.cost / Decimal(spender.runs)
    return costs

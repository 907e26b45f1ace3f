"""What would save money: the findings, and the way from this month's cost to a lower one."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from lakebill import advice
from lakebill.errors import LakebillError
from lakebill.pricing.shapes import Cluster
from lakebill.report.month import LeftOutError, Month
from lakebill.report.plans import Plans
from lakebill.settings import Settings

_STEPS = 8


@dataclass(frozen=True)
class Step:
    title: str
    detail: str
    saving: Decimal  # negative if the month costs more after it
    cost_after: Decimal


def find_waste(settings: Settings, month: Month, *, prove: bool) -> advice.Advice:
    spend = month.spend
    workload = month.recent or month.scenarios[0].month
    try:
        return advice.advise(settings, workload, spend.plan, prove=prove, masked=spend.masked)
    except LakebillError as error:
        raise LeftOutError(str(error)) from error


def waterfall(month: Month, found: advice.Advice | None, plans: Plans | None) -> list[Step]:
    """Through the scenarios, where more than one was measured, and otherwise the findings."""
    if month.scenarios[1:]:
        savings = [
            (after.title, "Priced from runs before and after", before.bill.total - after.bill.total)
            for before, after in pairwise(month.scenarios)
        ]
    else:
        savings = [saving for saving in _in_cash(month, found, plans) if saving[2] > 0]
        savings.sort(key=lambda saving: -saving[2])
        if rest := savings[_STEPS:]:
            together = sum((cash for *_, cash in rest), Decimal(0))
            savings[_STEPS:] = [(f"{len(rest):,} smaller findings", "", together)]
    if not savings:
        unrun = len(found.not_run) if found else 0
        raise LeftOutError(
            "No saving in cash was found."
            + (f" {unrun} of the rules could not run, and the findings say why." if unrun else "")
        )
    steps, cost = [], month.total
    for title, detail, saving in savings:
        cost -= saving
        steps.append(Step(title, detail, saving, cost))
    if cost < 0 and month.recent_note:
        raise LeftOutError("The latest days waste more than a usual one costs. Choose a --since.")
    return steps


def _in_cash(
    month: Month, found: advice.Advice | None, plans: Plans | None
) -> Iterator[tuple[str, str, Decimal]]:
    """A cluster is paid for whatever its queries do, so only a smaller one saves on it."""
    for finding in found.findings if found else ():
        cash = (finding.monthly_saving or Decimal(0)) - finding.frees_capacity
        yield finding.subject, finding.summary, cash
    for offer in plans.offers if plans else ():
        if offer.plan == month.bill.plan.name and isinstance(month.bill.plan.compute, Cluster):
            paid = month.cost_of(lambda line: line.driver == "compute")
            yield "Resize the cluster", f"{offer.size} keeps up.", paid - offer.cost

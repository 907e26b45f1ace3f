"""What would save money: the findings, and the way from this month's cost to a lower one."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from lakebill import advice
from lakebill.errors import LakebillError
from lakebill.report.month import LeftOutError, Month
from lakebill.settings import Settings

_STEPS = 8


@dataclass(frozen=True)
class Step:
    title: str
    detail: str
    saving: Decimal  # negative if the month costs more after it
    cost_after: Decimal


def find_waste(settings: Settings, month: Month, *, prove: bool) -> advice.Advice:
    workload, spend = month.recent or month.scenarios[0].month, month.spend
    try:
        return advice.advise(settings, workload, spend.plan, prove=prove, masked=spend.masked)
    except LakebillError as error:
        raise LeftOutError(str(error)) from error


def waterfall(month: Month, found: advice.Advice | None) -> list[Step]:
    """Through the scenarios, where more than one was measured, and otherwise the findings."""
    if month.scenarios[1:]:
        return [
            Step(
                after.title,
                "Priced from runs before and after",
                before.bill.total - after.bill.total,
                after.bill.total,
            )
            for before, after in pairwise(month.scenarios)
        ]
    # Freed capacity is still paid for, so it takes nothing off the bill.
    savings = [
        (finding.subject, finding.summary, cash)
        for finding in (found.findings if found else ())
        if (cash := (finding.monthly_saving or 0) - finding.frees_capacity) > 0
    ]
    savings.sort(key=lambda saving: -saving[2])
    if rest := savings[_STEPS:]:
        savings[_STEPS:] = [(f"{len(rest):,} smaller findings", "", sum(cash for *_, cash in rest))]
    if not savings:
        raise LeftOutError(
            "The findings free capacity, and the bill falls only once the plan is resized."
            if found and found.frees_capacity
            else "No finding has a saving, and no later scenario was measured."
        )
    steps, cost = [], month.total
    for title, detail, saving in savings:
        cost -= saving
        steps.append(Step(title, detail, saving, cost))
    return steps

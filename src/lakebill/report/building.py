"""Gathering a report's figures. A part that the ledger cannot support is left out, with why."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from lakebill import pricing
from lakebill.advice import Advice
from lakebill.errors import LakebillError
from lakebill.ledger import Ledger, Selection
from lakebill.report.days import Days, cost_by_day
from lakebill.report.drill import Branch, drill_down
from lakebill.report.graph import Graph, dbt_graph
from lakebill.report.month import LeftOutError, Month, is_measured, observed_month, projected_month
from lakebill.report.plans import Demand, Plans, compare_plans, demand_by_hour
from lakebill.report.savings import Step, find_waste, waterfall
from lakebill.report.stored import Stored, storage_by_class
from lakebill.report.unit_costs import UnitCost, unit_costs
from lakebill.settings import Settings

Part = TypeVar("Part")


@dataclass(frozen=True)
class Report:
    month: Month
    masked: bool
    tree: Branch
    waterfall: list[Step] | None
    plans: Plans | None
    days: Days | None
    graph: Graph | None
    storage: Stored | None
    demand: Demand | None
    unit_costs: list[UnitCost] | None
    findings: Advice | None
    left_out: dict[str, str]  # the reason for each part that is None

    @property
    def best_savings(self) -> list[Step]:
        steps = [step for step in self.waterfall or () if step.saving > 0 and step.detail]
        return sorted(steps, key=lambda step: -step.saving)[:3]


def build(
    settings: Settings,
    selection: Selection | None = None,
    scenario: str | None = None,
    *,
    masked: bool = True,
    prove: bool = False,
) -> Report:
    """With no selection, the month is the assumptions' if the ledger has the runs for it."""
    month, left_out = _month(settings, selection, scenario, masked), {}

    def part(name: str, make: Callable[..., Part], *inputs: Any, **options: Any) -> Part | None:
        try:
            return make(*inputs, **options)
        except LeftOutError as reason:
            left_out[name] = str(reason)
            return None

    tree = drill_down(month)
    findings = part("findings", find_waste, settings, month, prove=prove)
    plans = part("plans", compare_plans, settings, month)
    return Report(
        month,
        masked,
        tree,
        waterfall=part("waterfall", waterfall, month, findings, plans),
        plans=plans,
        days=part("days", cost_by_day, month),
        graph=part("graph", dbt_graph, settings, month),
        storage=part("storage", storage_by_class, month),
        demand=part("demand", demand_by_hour, settings, month),
        unit_costs=part("unit_costs", unit_costs, month, tree),
        findings=findings,
        left_out=left_out,
    )


def _month(
    settings: Settings, selection: Selection | None, scenario: str | None, masked: bool
) -> Month:
    path = settings.cost_dir / "assumptions.toml"
    if scenario and selection:
        raise LakebillError(
            "A scenario is a whole projected month. Leave out the period or the run."
        )
    if scenario or (not selection and path.exists()):
        assumptions = pricing.load_assumptions(path)
        if scenario or is_measured(Ledger(settings.ledger_dir), assumptions.month()):
            return projected_month(settings, assumptions, scenario, masked=masked)
    return observed_month(settings, selection or Selection(), masked=masked)

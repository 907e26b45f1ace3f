"""The same work on every plan, and its demand against the capacity that is paid for."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from lakebill import pricing
from lakebill.pricing.candidates import Goal
from lakebill.pricing.load import MICRO, Load
from lakebill.pricing.meters import work_sql
from lakebill.pricing.month import month_workload
from lakebill.pricing.shapes import Capacity, PerByte
from lakebill.pricing.sizing import MAX_UNPRICED_SHARE, Option, Sizing, size
from lakebill.pricing.workload import Workload, observed_workload
from lakebill.report.month import LeftOutError, Month, bills_a_month
from lakebill.settings import Settings

_HOUR = 3_600


@dataclass(frozen=True)
class Offer:
    """A month of a plan's engine, at the cheapest size that keeps up and commits to nothing."""

    plan: str
    size: str
    cost: Decimal
    cost_after: Decimal | None  # in the last scenario, sized again


@dataclass(frozen=True)
class Plans:
    offers: list[Offer]
    gaps: list[str]


@dataclass(frozen=True)
class Demand:
    """In vCPUs or slots, for each hour of the UTC day."""

    plan: pricing.Plan
    unit: str
    capacity: float
    usual: list[float]
    busiest: list[float]

    @property
    def used_share(self) -> float:
        return sum(self.usual) / len(self.usual) / self.capacity


def compare_plans(settings: Settings, month: Month) -> Plans:
    ours = month.spend.plan
    others = (
        pricing.load_plan(name, settings.cost_dir) for name in pricing.plan_names(settings.cost_dir)
    )
    plans = [ours, *(p for p in others if p.currency == ours.currency and p.name != ours.name)]
    sizing = size(_workload(month), plans, Goal())
    after = _cheapest(size(_workload(month, -1), plans, Goal())) if month.scenarios[1:] else {}
    times = bills_a_month(month.recent) if month.recent else 1
    offers = [
        Offer(
            name,
            best.plan.compute.describe(),
            best.cost * times,
            after[name].cost if name in after else None,
        )
        for name, best in _cheapest(sizing).items()
    ]
    if not offers:
        raise LeftOutError("Too many queries lack both bytes and CPU time to compare plans.")
    absent = [plan.name for plan in plans if plan.name not in {offer.plan for offer in offers}]
    gaps = [f"Unpriced: {gap}" for gap in sizing.gaps[:1]]
    gaps += [f"Left out, for lack of a figure or a size: {', '.join(absent)}."] if absent else []
    return Plans(offers, gaps)


def demand_by_hour(settings: Settings, month: Month) -> Demand:
    """A plan that bills bytes has no capacity, so the plan `cluster` stands in for it."""
    plan, workload = month.spend.plan, _workload(month)
    if isinstance(plan.compute, PerByte):
        plan = pricing.load_plan("cluster", settings.cost_dir)
    if isinstance(plan.compute, PerByte):
        raise LeftOutError("No plan here has a capacity.")
    unknown = workload.db.sql(f"SELECT favg((cpu_seconds ISNULL)::INT) FROM ({workload.queries})")
    if unknown.fetchall()[0][0] > MAX_UNPRICED_SHARE:
        raise LeftOutError("The history does not say how much CPU time its queries took.")

    load = Load.of(workload, work_sql(plan))
    start = load.at[0] // (24 * _HOUR) * 24 * _HOUR
    days = max(round((load.at[-1] - start) / (24 * _HOUR)), 1)
    marks = start + _HOUR * np.arange(24 * days + 1)
    hours = (np.diff(np.interp(marks, load.at, load.work)) / _HOUR / MICRO).reshape(days, 24)
    unit = "slots" if isinstance(plan.compute, Capacity) else "vCPUs"
    capacity = float(plan.compute.capacity)
    return Demand(plan, unit, capacity, hours.mean(axis=0).tolist(), hours.max(axis=0).tolist())


def _workload(month: Month, scenario: int = 0) -> Workload:
    db = month.ledger.connect(month.recent)
    if month.recent:
        return observed_workload(db, month.recent)
    return month_workload(db, month.scenarios[scenario].month)


def _cheapest(sizing: Sizing) -> dict[str, Option]:
    best: dict[str, Option] = {}
    for option in sizing.options:  # cheapest first
        if sizing.goal.allows(option.delay) and not option.is_committed:
            best.setdefault(option.plan.name, option)
    return best

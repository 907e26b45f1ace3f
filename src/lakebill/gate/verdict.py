"""Comparing a measurement with the baseline, item by item, so that no saving hides growth."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from lakebill.errors import LakebillError
from lakebill.gate import money
from lakebill.gate.baseline import FULL, Baseline, Item
from lakebill.gate.causes import likely_cause, listed
from lakebill.gate.measurement import Measurement
from lakebill.gate.policy import Limit, Policy
from lakebill.gate.renames import find_renames
from lakebill.pricing import Plan

METERS = {"scanned_bytes": "bytes", "logical_bytes": "bytes", "requests": "requests"}

Status = Literal["same", "fell", "renamed", "gone", "data", "new", "grew", "unmeasured"]


@dataclass(frozen=True)
class Change:
    name: str
    status: Status
    fails: bool
    baseline_bytes: int | None
    scanned_bytes: int | None
    before: Item | None
    after: Item | None
    monthly_before: Decimal | None
    monthly_after: Decimal | None
    grew: list[str]  # the meters that did
    renamed_from: str | None
    cause: str | None


@dataclass(frozen=True)
class Verdict:
    passed: bool
    items: list[Change]
    budgets: list[money.Spending]
    failures: list[str]
    plan: str
    currency: str
    monthly_before: Decimal | None
    monthly_after: Decimal | None
    notes: list[str]


def judge(
    baseline: Baseline, measured: Measurement, policy: Policy, plan: Plan, *, new_fails: bool = True
) -> Verdict:
    """A new item that reads anything fails until the baseline has it, or nothing would guard it."""
    baseline.require_conditions(measured.found.conditions)
    was, notes = baseline.items, [*measured.notes, _assumed(policy, plan)]
    now = {name: i for name, i in measured.found.items.items() if name not in measured.unselected}
    if baseline.format == 1:
        now = {name: item for name, item in now.items() if not name.endswith(FULL)}
        notes.append(
            "This baseline has only the daily run's physical bytes. --update adds the rest."
        )
    gone = {n: item for n, item in was.items() if n not in now and n not in measured.unselected}
    renames = find_renames(gone, {name: item for name, item in now.items() if name not in was})
    whole = {name: item for name, item in was.items() if name in measured.unselected} | now
    costs_before, costs = (money.monthly_costs(items, policy, plan) for items in (was, whole))

    def compare(name: str) -> Change:
        old_name = renames.get(name, name)
        before, after = was.get(old_name), now.get(name)
        cost_before, cost = costs_before.get(old_name, Decimal(0)), costs.get(name, Decimal(0))
        status: Status
        grew, cause = [], None
        if after is None:
            status = "gone"
        elif cause := _unmeasured(before or Item(), after):
            status = "unmeasured"
        elif before is None:
            status = "new"
        else:
            rise = None if cost is None or cost_before is None else cost - cost_before
            grew = _meters_past(before, after, policy.tolerance_of(name), rise)
            if grew:
                why = likely_cause(name, before, baseline, measured)
                status, cause = "data" if why.is_only_data else "grew", why.text
            elif _meters_past(after, before, policy.tolerance_of(name), rise and -rise):
                status = "fell"
            else:
                status = "renamed" if name in renames else "same"
        reads = bool(after and (after.scanned_bytes or after.logical_bytes))
        return Change(
            name,
            status,
            fails=status in ("grew", "unmeasured") or (status == "new" and reads and new_fails),
            baseline_bytes=before.scanned_bytes if before else None,
            scanned_bytes=after.scanned_bytes if after else None,
            before=before,
            after=after,
            monthly_before=cost_before,
            monthly_after=cost,
            grew=grew,
            renamed_from=renames.get(name),
            cause=cause,
        )

    changes = list(map(compare, sorted(now.keys() | gone.keys() - set(renames.values()))))
    budgets = [money.spending(budget, whole, costs, policy) for budget in policy.budgets]
    fails = any(change.fails for change in changes) or any(budget.fails for budget in budgets)
    return Verdict(
        passed=not (fails or measured.failures),
        items=changes,
        budgets=budgets,
        failures=measured.failures,
        plan=plan.name,
        currency=plan.currency,
        monthly_before=money.total(costs_before.values()),
        monthly_after=money.total(costs.values()),
        notes=notes,
    )


def accept(baseline: Baseline | None, measured: Measurement, policy: Policy) -> Baseline:
    """The baseline for --update. What is within tolerance keeps its figures, so it cannot creep."""
    found = measured.found
    now = {name: item for name, item in found.items.items() if name not in measured.unselected}
    unmeasured = [name for name, item in now.items() if item.scanned_bytes is None]
    if broken := measured.failures or unmeasured:
        raise LakebillError(
            f"The baseline is unchanged, since {listed(broken)} failed or went unmeasured. "
            "Fix that first."
        )
    if baseline and measured.unselected:
        baseline.require_conditions(found.conditions)
    if not baseline or baseline.conditions != found.conditions:
        return found.model_copy(update={"items": now})

    def steady(name: str, after: Item) -> Item:
        before = baseline.items.get(name, Item())
        limits = policy.tolerance_of(name)
        moved = _meters_past(before, after, limits) + _meters_past(after, before, limits)
        known = [m for m in METERS if None not in (getattr(before, m), getattr(after, m))]
        return replace(after, **{m: getattr(before, m) for m in known if m not in moved})

    items = {name: item for name, item in baseline.items.items() if name in measured.unselected}
    items |= {name: steady(name, item) for name, item in now.items()}
    # Unselected items keep their figures, which are of the data as it was.
    source_rows = found.source_rows | (baseline.source_rows if measured.unselected else {})
    return found.model_copy(update={"items": items, "source_rows": source_rows})


def _meters_past(
    before: Item, after: Item, limits: list[Limit], monthly_rise: Decimal | None = None
) -> list[str]:
    """The meters that rose by more than every limit allows."""

    def allows(limit: Limit, unit: str, old: int, new: int) -> bool:
        if limit.unit == "money":
            return unit == "bytes" and monthly_rise is not None and monthly_rise <= limit.amount
        if limit.unit == "percent":
            return new - old <= old * limit.amount / 100
        return limit.unit == unit and new - old <= limit.amount

    return [
        meter
        for meter, unit in METERS.items()
        if None not in (old := getattr(before, meter), new := getattr(after, meter))
        and new > old
        and not any(allows(limit, unit, old, new) for limit in limits)
    ]


def _unmeasured(before: Item, after: Item) -> str | None:
    """A meter that stops working must not pass for one that found nothing."""
    if after.scanned_bytes is None:
        return (
            "No query of it was metered: it was skipped, its client_tags lack LAKEBILL_RUN, or "
            "the project's query-comment lacks node_id"
        )
    if before.requests is not None and after.requests is None:
        return "The baseline has its requests, and this run could not count them"
    if before.code and after.unmodelled_statements > before.unmodelled_statements:
        return "More of its statements have no logical bytes than in the baseline"
    return None


def _assumed(policy: Policy, plan: Plan) -> str:
    return (
        f"Physical bytes and requests are measured. Logical bytes are modelled, and so is money: "
        f"scans on the plan {plan.name}, at {policy.scale}x these bytes, as often as gate.toml "
        "assumes."
    )

"""A real bill split among spenders in the proportions that the meters give.

Charges are pooled by service, kind and month. A spender's share is its modelled cost over the
pool's real one, both at list price so that discounts reach everyone. The rest is unexplained.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from lakebill.errors import LakebillError
from lakebill.ledger import Ledger, Selection
from lakebill.pricing.bill import Bill, Line, cost_of
from lakebill.pricing.focus.dataset import AMOUNTS, as_texts, tags_json, write_dataset
from lakebill.pricing.focus.real import Charges, RealBill
from lakebill.pricing.plan import Plan
from lakebill.pricing.sql import statement
from lakebill.pricing.workload import NO_QUERIES, observed_workload

MAX_SPLIT_ROWS = 50_000_000
_RATIO_STEP = Decimal("1e-12")
_PER_MONTH = re.compile(r"month|-mo\b|(byte|b)[ -/]?(second|hour|day)", re.IGNORECASE)
_PER_REQUEST = re.compile(r"request|operation|count", re.IGNORECASE)


@dataclass(frozen=True)
class Share:
    name: str | None  # None: what the meters do not explain
    tags: Mapping[str, str]
    ratio: Decimal


@dataclass(frozen=True)
class Pool:
    charges: list[Charges]
    shares: list[Share]  # their ratios add up to 1; none if the charges are left whole
    reason: str  # for the part that is not explained


@dataclass(frozen=True)
class Part:
    name: str  # a spender, or why this is not explained
    tags: Mapping[str, str]
    cost: Decimal
    effective_cost: Decimal


@dataclass(frozen=True)
class Allocation:
    real: RealBill
    modelled: Bill
    pools: list[Pool]
    notes: list[str]

    @property
    def total(self) -> Decimal:
        return sum((charges.billed_cost for charges in self.real.charges), Decimal(0))

    def parts(self, *, explained: bool) -> list[Part]:
        """What each spender pays, or else each part that no meter explains, dearest first."""
        parts: dict[Hashable, Part] = {}
        for pool in self.pools:
            billed = sum(charges.billed_cost for charges in pool.charges)
            effective = sum(charges.effective_cost for charges in pool.charges)
            for share in pool.shares or [Share(None, {}, Decimal(1))]:
                if (share.name is not None) == explained:
                    name = pool.reason if share.name is None else share.name
                    key = name, tags_json(share.tags)
                    part = parts.get(key) or Part(name, share.tags, Decimal(0), Decimal(0))
                    parts[key] = replace(
                        part,
                        cost=part.cost + billed * share.ratio,
                        effective_cost=part.effective_cost + effective * share.ratio,
                    )
        return sorted(parts.values(), key=lambda part: (-part.cost, part.name))


def metered_period(ledger: Ledger, real: RealBill, plan: Plan, selection: Selection) -> Selection:
    """The time that both the bill and the ledger cover. Outside it, the meters know nothing."""
    periods = observed_workload(ledger.connect(selection), selection).periods
    if not periods:
        raise LakebillError(NO_QUERIES)
    charges = [each for each in real.charges if _is_of_plan(each, plan)] or real.charges
    start, end = min(c.start for c in charges), max(c.end for c in charges)
    first, last = periods[0].start, periods[-1].end
    if end <= first or last <= start:
        raise LakebillError(
            f"The bill covers {start:%Y-%m-%d} to {end:%Y-%m-%d}, and the queries "
            f"{first:%Y-%m-%d} to {last:%Y-%m-%d}. Import the history of the bill's period."
        )
    return replace(selection, since=max(start, first), until=min(end, last))


def allocate(real: RealBill, modelled: Bill) -> Allocation:
    plan, currencies = modelled.plan, sorted({charges.currency for charges in real.charges})
    if len(currencies) > 1:
        raise LakebillError(f"The bill is in {' and '.join(currencies)}. Allocate each on its own.")
    if currencies != [plan.currency]:
        raise LakebillError(
            f"The bill is in {currencies[0]} and the plan {plan.name} in {plan.currency}. "
            f'Extend the plan with currency = "{currencies[0]}" and an exchange rate.'
        )

    def key(service: str | None, unit: str | None, start: datetime) -> Hashable:
        pool = (service or "").casefold(), _kind(unit), start.year, start.month
        return () if real.is_total else pool

    lines, pooled, whole = defaultdict(list), defaultdict(list), defaultdict(list)
    for line in modelled.lines:
        lines[key(line.sku.service.name, line.unit, line.period.start)].append(line)
    for charges in real.charges:
        pool = key(charges.service, charges.unit, charges.start)
        if reason := _reason_to_leave_whole(charges, modelled, is_metered=pool in lines):
            whole[reason].append(charges)
        else:
            pooled[pool].append(charges)

    pools = [Pool(charges, [], reason) for reason, charges in whole.items()]
    excess = Decimal(0)
    for pool, group in pooled.items():
        costs = [_comparable_cost(line, real) for line in lines[pool]]
        billed, metered = Decimal(sum(c.list_cost for c in group)), Decimal(sum(costs))
        excess += max(metered - billed, Decimal(0))
        shares = _shares(lines[pool], costs, max(billed, metered))
        reason = "the invoice" if real.is_total else _describe(group[0])
        pools.append(Pool(group, shares, f"{reason}: more than the meters saw"))

    notes = []
    if not pooled:
        notes.append(
            f"No charge matches the meters of {plan.service.name} or {plan.store.service.name}. "
            "If the bill names them otherwise, --set service.name or store.service.name."
        )
    if excess >= Decimal("0.01"):
        notes.append(
            f"The meters predict {plan.currency} {excess:,.2f} more than was charged for them, "
            "so their shares are scaled down. Check the plan's prices."
        )
    return Allocation(real, modelled, pools, notes)


def _kind(unit: str | None) -> str:
    """Providers agree on no column that says what a charge is for, but its unit tells."""
    if _PER_MONTH.search(unit or ""):
        return "storage"
    return "requests" if _PER_REQUEST.search(unit or "") else "usage"


def _is_of_plan(charges: Charges, plan: Plan) -> bool:
    services = plan.service.name.casefold(), plan.store.service.name.casefold()
    return (charges.service or "").casefold() in services


def _describe(charges: Charges) -> str:
    return f"{charges.service or 'no service'}, {_kind(charges.unit)}"


def _reason_to_leave_whole(charges: Charges, modelled: Bill, *, is_metered: bool) -> str | None:
    if charges.category != "Usage":
        return f"{charges.category.casefold()} charges"
    if not _is_of_plan(charges, modelled.plan):
        return f"{charges.service or 'no service'}: not a service of this plan"
    if charges.is_split:
        return "already split"
    if charges.end <= modelled.periods[0].start or charges.start >= modelled.periods[-1].end:
        return "outside the metered period"
    return None if is_metered else f"{_describe(charges)}: not metered"


def _comparable_cost(line: Line, real: RealBill) -> Decimal:
    """A total has no list price, so it is compared with the plan's own cost."""
    return line.cost if real.is_total else cost_of(line.quantity, line.list_price)


def _shares(lines: Iterable[Line], costs: Sequence[Decimal], whole: Decimal) -> list[Share]:
    spenders: dict[Hashable, Share] = {}
    running = rounded = Decimal(0)
    for line, cost in zip(lines, costs, strict=True):
        running += cost
        ratio = (running / (whole or 1)).quantize(_RATIO_STEP) - rounded
        rounded += ratio
        name = f"storage: {line.name}" if line.driver == "storage" else line.name
        share = spenders.get(key := (name, tags_json(line.tags)))
        spenders[key] = Share(name, line.tags, ratio + (share.ratio if share else 0))
    return [share for share in (*spenders.values(), Share(None, {}, 1 - rounded)) if share.ratio]


def write_allocation(allocation: Allocation, path: Path) -> None:
    """The real bill in FOCUS 1.4, with each pooled charge split by the allocation columns."""
    pools = dict(enumerate(pool for pool in allocation.pools if pool.shares))
    rows = sum(len(p.shares) * sum(charges.rows for charges in p.charges) for p in pools.values())
    if rows > MAX_SPLIT_ROWS:
        raise LakebillError(
            f"Splitting makes {rows:,} rows, and the limit is {MAX_SPLIT_ROWS:,}. "
            "Export the bill by day or month instead of by hour, or without resource ids."
        )
    pooled = [vars(c) | {"pool": number} for number, p in pools.items() for c in p.charges]
    shares = []
    for number, pool in pools.items():
        upper = Decimal(0)
        for share in pool.shares:
            lower, upper = upper, upper + share.ratio
            details = f'{{"Elements":[{{"AllocatedRatio":{share.ratio:f}}}]}}'
            shares.append(
                {"pool": number, "name": share.name, "tags": tags_json(share.tags)}
                | {"lower": lower, "upper": upper, "details": details}
            )

    db = allocation.real.db
    keys = ["pool", "service", "unit", "category", "start", "end", "is_split"]
    db.register("pooled", as_texts(pooled, keys))
    db.register("shares", as_texts(shares, ["pool", "name", "tags", "lower", "upper", "details"]))
    db.execute(statement("part_of"))
    amounts = (name for name in db.table("charges").columns if name in AMOUNTS)
    parts = ", ".join(f"part_of({name}, lower, upper) AS {name}" for name in amounts)
    write_dataset(db.sql(statement("split_charges", amounts=parts)), path)

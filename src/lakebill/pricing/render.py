"""A bill as text for people and as a document for scripts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from lakebill.pricing.bill import Bill, Line, total_cost
from lakebill.pricing.workload import Period
from lakebill.terminal import print_table, say
from lakebill.units import format_money, format_share


def print_bill(bill: Bill, *, limit: int = 20) -> None:
    """The dearest `limit` lines, each summed over its months and SKUs, and then the rest."""
    plan = bill.plan
    say(f"{plan.name} ({plan.compute.describe()}), {describe_periods(bill.periods)}")
    say()
    groups = defaultdict(list)
    for line in bill.lines:
        groups[line.driver, line.name, line.unit, line.basis].append(line)
    ranked = sorted(groups.items(), key=lambda group: -total_cost(group[1]))

    def money(lines: Iterable[Line]) -> list[str]:
        cost = total_cost(lines)
        return [format_money(cost), format_share(cost, bill.total)]

    rows = []
    for (driver, name, unit, basis), lines in ranked[:limit]:
        quantity = format_money(Decimal(sum(line.quantity for line in lines)))
        rows.append([driver, name, quantity, unit, basis, *money(lines)])
    if rest := [lines for _, lines in ranked[limit:]]:
        others = money(line for lines in rest for line in lines)
        rows.append(["", f"{len(rest):,} smaller", "", "", "", *others])
    rows.append(["total", "", "", "", "", *money(bill.lines)])
    headers = ["driver", "name", "quantity", "unit", "basis", bill.currency, "share"]
    print_table(headers, rows, text_columns=(0, 1, 3, 4))

    say()
    if rest:
        drivers = dict.fromkeys(line.driver for line in bill.lines)
        costs = (total_cost(x for x in bill.lines if x.driver == driver) for driver in drivers)
        totals = (f"{d} {format_money(cost)}" for d, cost in zip(drivers, costs, strict=True))
        say(f"By driver: {', '.join(totals)}")
    if bill.busy_share is not None:
        least, most = ("at least ", "at most ") if bill.unpriced else ("", "")
        say(
            f"Busy for {least}{format_money(100 * bill.busy_share)}% of the compute paid for. Idle "
            f"costs {most}{bill.currency} {format_money(bill.idle_cost)} and belongs to "
            f"{plan.idle_owner}."
        )
    for name, cost in bill.unit_costs.items():
        say(f"One {name}: {bill.currency} {format_money(cost)}")
    if (per_gib := bill.storage_cost_per_live_gib) is not None:
        say(f"Storage for one live GiB, a month: {bill.currency} {format_money(per_gib)}")
    print_caveats(bill.notes, bill.gaps)


def print_caveats(notes: Iterable[str], gaps: Iterable[str] = ()) -> None:
    for gap in gaps:
        say(f"Not priced: {gap}")
    for note in notes:
        say(note)


def describe_periods(periods: Sequence[Period]) -> str:
    return f"{periods[0].start:%Y-%m-%d %H:%M} to {periods[-1].end:%Y-%m-%d %H:%M} UTC"


def bill_document(bill: Bill) -> dict[str, object]:
    return {
        "plan": bill.plan.name,
        "total": bill.total,
        "currency": bill.currency,
        "period": {"start": bill.periods[0].start, "end": bill.periods[-1].end},
        "unpriced": bill.unpriced,
        "gaps": bill.gaps,
        "notes": bill.notes,
        "busy_share": None if bill.busy_share is None else float(bill.busy_share),
        "unit_costs": bill.unit_costs,
        "storage_cost_per_live_gib": bill.storage_cost_per_live_gib,
        "lines": [
            {
                "driver": line.driver,
                "name": line.name,
                "quantity": line.quantity,
                "unit": line.unit,
                "cost": line.cost,
                "sku": line.sku.id,
                "month": f"{line.period.start:%Y-%m}",
                "basis": line.basis,
                "idle": line.idle,
                "tags": dict(line.tags),
            }
            for line in bill.lines
        ],
    }

"""An allocation as text for people and as a document for scripts."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from lakebill.pricing.focus.allocation import Allocation, Part
from lakebill.pricing.render import describe_periods, print_caveats
from lakebill.terminal import print_table, say
from lakebill.units import format_money, format_share


def print_allocation(allocation: Allocation, *, limit: int = 20) -> None:
    bill, total = allocation.modelled, allocation.total
    say(f"A real bill, by the meters of {bill.plan.name} from {describe_periods(bill.periods)}")
    spenders, unexplained = (allocation.parts(explained=explained) for explained in (True, False))
    for title, costs in (
        ("spender", _summed(spenders)),
        ("team", _summed(spenders, tag="team")),
        ("not explained", _summed(unexplained)),
    ):
        if rest := costs[limit:]:
            costs[limit:] = [(f"{len(rest):,} smaller", Decimal(sum(cost for _, cost in rest)))]
        if costs:
            say()
            rows = ([name, format_money(cost), format_share(cost, total)] for name, cost in costs)
            print_table([title, bill.currency, "share"], rows)
    say()
    say(
        f"{bill.currency} {format_money(total)} billed = {format_money(_cost(spenders))} allocated "
        f"+ {format_money(_cost(unexplained))} not explained. Each spender's share is modelled."
    )
    print_caveats([*allocation.notes, *bill.notes], bill.gaps)


def allocation_document(allocation: Allocation) -> dict[str, object]:
    bill = allocation.modelled
    spenders, unexplained = (allocation.parts(explained=explained) for explained in (True, False))
    return {
        "plan": bill.plan.name,
        "total": allocation.total,
        "currency": bill.currency,
        "period": {"start": bill.periods[0].start, "end": bill.periods[-1].end},
        "allocated_cost": _cost(spenders),
        "unexplained_cost": _cost(unexplained),
        "modelled_cost": bill.total,
        "unpriced": bill.unpriced,
        "gaps": bill.gaps,
        "notes": [*allocation.notes, *bill.notes],
        "spenders": spenders,
        "teams": [{"name": name, "cost": cost} for name, cost in _summed(spenders, tag="team")],
        "unexplained": unexplained,
    }


def _cost(parts: Sequence[Part]) -> Decimal:
    return sum((part.cost for part in parts), Decimal(0))


def _summed(parts: Sequence[Part], tag: str | None = None) -> list[tuple[str, Decimal]]:
    """By name, or by a tag, dearest first."""
    costs: dict[str, Decimal] = defaultdict(Decimal)
    for part in parts:
        costs[part.tags.get(tag, f"no {tag}") if tag else part.name] += part.cost
    return sorted(costs.items(), key=lambda item: -abs(item[1]))

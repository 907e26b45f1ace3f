"""What the chapters on a simulated week require of an attempt."""

from collections.abc import Iterable
from decimal import Decimal

from lakebill import pricing
from lakebill.errors import LakebillError
from lakebill.lab import months
from lakebill.lab.course import Desk
from lakebill.lab.week.books import ON_DEMAND, RESERVATION, Books
from lakebill.lab.week.estate import Estate
from lakebill.pricing.sizing import Option
from lakebill.units import format_money, parse_duration

NEAR_THE_CHEAPEST = Decimal("1.05")
FREE_TO_CHOOSE: dict[str, bool | set[str]] = {
    "name": True,
    "compute": {"baseline_slots", "max_slots", "commitment"},
}


def require_none(desk: Desk, name: str, faults: Iterable[str]) -> None:
    found = list(faults)
    desk.require(name, not found, "\n".join(found))


def require_viewers_served(desk: Desk, before: Estate, after: Estate) -> None:
    require_none(
        desk,
        "every tile that people open gives the same answer",
        (
            f"{name} shows other rows than it did."
            for name in before.opened
            if after.tile(name).answer != before.tile(name).answer
        ),
    )
    require_none(
        desk,
        "every tile is as fresh as its viewers need",
        (
            f"{name} needs {source} at most {need} old, and "
            + ("now waits longer." if wait else "no longer reads it.")
            for name, tile in after.opened.items()
            for source, need in tile.needs.items()
            if not (wait := after.upstream(name).get(source)) or wait > parse_duration(need)
        ),
    )


def require_cheapest_plan(desk: Desk, books: Books, week: str, plan: pricing.Plan) -> Option:
    """Of BigQuery's two ways to pay, at any size. Returns how the plan does."""
    offered = [books.plan(ON_DEMAND), books.plan(RESERVATION)]
    if not any(_same_prices(plan, other) for other in offered):
        raise LakebillError(
            f"{plan.name}.toml must extend {ON_DEMAND} or {RESERVATION}, at their list prices."
        )
    sized = books.size(week, [*offered, plan])
    own = next(option for option in sized.options if option.plan == plan)
    delay, goal = own.delay, sized.goal
    desk.require(
        f"{plan.name} keeps queries from queueing",
        goal.allows(delay),
        f"It delays 5% of them by {delay.p95_seconds:,.0f} s or more, and one by "
        f"{delay.max_seconds:,.0f} s. The limits are {goal.p95_seconds} s and {goal.max_seconds} s."
        if delay
        else "",
    )
    cheapest = sized.cheapest() or own
    desk.require(
        f"{plan.name} costs no more than it must",
        own.cost <= cheapest.cost * NEAR_THE_CHEAPEST,
        f"It costs {plan.currency} {format_money(own.cost)} a week, where "
        f"{format_money(cheapest.cost)} would do.",
    )
    return own


def require_cut(
    desk: Desk, books: Books, name: str, *, to_share: float, plan: str = months.PER_BYTE
) -> None:
    bills = {week: books.bill(week, books.plan(plan)) for week in ("before", "after")}
    for week, bill in bills.items():
        desk.report(week, bill, period="week")
    share = bills["after"].total / bills["before"].total
    desk.require(name, share <= to_share, f"It is {share:.1%} of what it was.")
    desk.figure("share", f"{share:.1%}")


def _same_prices(plan: pricing.Plan, other: pricing.Plan) -> bool:
    return plan.model_dump(exclude=FREE_TO_CHOOSE) == other.model_dump(exclude=FREE_TO_CHOOSE)

"""Every tile shows the same rows, BI's day fits the budget, and guardrails stop what would not."""

from collections import defaultdict

from lakebill import estimate, guardrails, showback
from lakebill.connections.trino import QueryFailedError, Trino
from lakebill.lab.adverts import Day, Job, view_tiles
from lakebill.lab.course import Desk
from lakebill.ledger import Selection
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes

from .prepare import BUDGET_SHARE, VIEWS_PER_DAY, restore_fact

ROLE = "bi"


def main(desk: Desk) -> None:
    policy = desk.attempt.model("guardrails.toml", guardrails.Policy)
    session = guardrails.session_properties(policy, ROLE) if ROLE in policy.roles else {}
    deliver_unseen_events(desk)
    desk.attempt.restore(lambda: None)  # no table of an earlier check may serve a tile for free
    refresh = desk.attempt.dbt("run", name="refresh")
    views = view_tiles(desk.attempt, VIEWS_PER_DAY, session)
    days = {
        "before": Day.recorded(desk.starter, VIEWS_PER_DAY),
        "after": Day([Job(refresh), *views]),
    }

    for tile in VIEWS_PER_DAY:
        ours, yours = (side.sql(f"sql/tiles/{tile}.sql") for side in (desk.starter, desk.attempt))
        desk.require_same(f"{tile} shows the same rows", ours, yours)
    desk.require_fewer(
        "the day fits the budget, over every table and with the refresh",
        days["before"].scanned_bytes,
        days["after"].scanned_bytes,
        times=1 / BUDGET_SHARE,
    )
    desk.require(
        "BI must filter the fact's partitions",
        is_refused(desk, desk.starter.sql("sql/careless/no_filter.sql"), session),
        f"Trino runs sql/careless/no_filter.sql for the role {ROLE}.",
    )
    require_a_cap(desk, policy, views)

    show_by_table(desk, days)
    for scenario, day in days.items():
        desk.bill(scenario, day.recurring)


def deliver_unseen_events(desk: Desk) -> None:
    """So that a tile with its answer typed in is wrong."""
    restore_fact(desk)
    desk.lab.trino(desk.schema).run(
        "INSERT INTO fct_events "
        "(event_id, event_date, event_type, customer_id, spend_minor, device, visitor_id) "
        "SELECT cast(uuid() AS varchar), DATE '2026-10-28', event_type, 17, 1, 'phone', -n "
        f"FROM UNNEST(sequence(1, {1 + desk.salt % 97})) AS numbers (n), "
        "UNNEST(ARRAY['click', 'purchase']) AS types (event_type)"
    )


def is_refused(desk: Desk, sql: str, session: dict[str, str]) -> bool:
    try:
        Trino(desk.lab.settings, session=session).run(sql)
    except QueryFailedError as error:
        return error.error_name == "QUERY_REJECTED"
    return False


def require_a_cap(desk: Desk, policy: guardrails.Policy, views: list[Job]) -> None:
    """Trino tests its cap once a second, too late for a table this small, so estimate."""
    cap_bytes = policy.roles[ROLE].max_bytes if ROLE in policy.roles else None
    careless = desk.starter.sql("sql/careless/all_history.sql")
    dearest_bytes = max(view.spent.scanned_bytes for view in views)
    desk.require(
        "BI's cap admits its tiles, and not all history",
        cap_bytes is not None
        and cap_bytes >= dearest_bytes
        and bool(estimate.Estimator(desk.lab.settings).estimate(careless).refusal(cap_bytes)),
        f"The role {ROLE} needs a max_bytes above {format_bytes(dearest_bytes)}, "
        "and below what sql/careless/all_history.sql would read.",
    )


def show_by_table(desk: Desk, days: dict[str, Day]) -> None:
    """Bytes that had only moved to another table would show here."""
    read: dict[str, dict[str, float]] = defaultdict(lambda: dict.fromkeys(days, 0))
    for scenario, day in days.items():
        for job in day.jobs:
            spend = showback.Spend(desk.lab.settings, Selection(run=job.spent.run_id))
            for row in showback.top(spend, by="table").rows:
                if row.scanned_bytes:
                    read[row.name.partition(".")[2]][scenario] += row.scanned_bytes * job.per_day
    read["total"] = {scenario: day.scanned_bytes for scenario, day in days.items()}
    say()
    print_table(
        ["read a day, by table", *days],
        ([table, *map(format_bytes, sizes.values())] for table, sizes in read.items()),
    )
    for table, sizes in read.items():
        for scenario, size_bytes in sizes.items():
            desk.figure(f"{scenario}.{table}", format_bytes(size_bytes), tolerance=0.1)

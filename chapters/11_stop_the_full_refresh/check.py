"""The same fact and dashboards for a far smaller bill, and a team's name on every tile."""

import sqlglot

from lakebill import showback
from lakebill.lab import adverts
from lakebill.lab.adverts import Day
from lakebill.lab.course import Desk, Spent
from lakebill.ledger import Selection
from lakebill.units import format_bytes, format_money

from .prepare import PER_DAY, VIEWS_PER_DAY, live_a_day


def main(desk: Desk) -> None:
    days = {"before": Day.recorded(desk.starter, PER_DAY), "after": live_a_day(desk.attempt)}

    found = adverts.reconcile(desk, desk.attempt.schema)
    desk.require("the fact agrees with its source", found.agrees, str(found))
    rewritten = [tile for tile in VIEWS_PER_DAY if is_rewritten(desk, f"sql/tiles/{tile}.sql")]
    desk.require(
        "no tile's query has changed", not rewritten, f"Only label {', '.join(rewritten)}."
    )
    teamless = [tile for tile in VIEWS_PER_DAY if not has_team(desk, desk.attempt.spent(tile))]
    desk.require("every tile has a team", not teamless, f"Label {', '.join(teamless)}.")

    before, after = (desk.bill(scenario, day.recurring).total for scenario, day in days.items())
    desk.require_fewer(
        "the month's bill falls far enough",
        float(before),
        float(after),
        times=1 + adverts.history_days(desk) / 135,  # a short history has less to save
        unit=lambda amount: f"USD {amount:,.2f}",
    )

    desk.figure("before", format_money(before), tolerance=0.1)
    desk.figure("fall", f"{1 - after / before:.0%}")
    for job in days["after"].jobs:
        name = job.spent.name.replace(" ", "_")
        desk.figure(f"after.{name}", format_bytes(job.spent.scanned_bytes), tolerance=0.1)


def is_rewritten(desk: Desk, path: str) -> bool:
    """Comments and layout aside."""
    ours, yours = (sqlglot.parse_one(p.sql(path), "trino") for p in (desk.starter, desk.attempt))
    return ours != yours


def has_team(desk: Desk, view: Spent) -> bool:
    spend = showback.Spend(desk.lab.settings, Selection(run=view.run_id))
    return any(row.line == "named" for row in showback.top(spend, by="team").rows)

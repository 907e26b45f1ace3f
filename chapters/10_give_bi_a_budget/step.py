"""A day of BI on the fact, against its budget."""

from lakebill.lab.adverts import Day
from lakebill.lab.course import Desk
from lakebill.terminal import say
from lakebill.units import format_bytes

from .prepare import BUDGET_SHARE, VIEWS_PER_DAY


def main(desk: Desk) -> None:
    day = Day.recorded(desk.starter, VIEWS_PER_DAY)
    day.show("tile")
    budget = format_bytes(day.scanned_bytes * BUDGET_SHARE)
    [(events, groups)] = desk.lab.rows(
        "SELECT sum(events), count(*) FROM (SELECT count(*) AS events "
        f"FROM {desk.schema}.fct_events GROUP BY event_date, customer_id, event_type)"
    )
    say(f"\nThe budget is {budget} a day.")
    say(f"The fact's {events:,} events fall into {groups:,} groups by day, customer and type.")

    desk.figure("budget", budget)
    desk.figure("events_per_group", f"{events / groups:.0f}")
    for job in day.jobs:
        desk.figure(job.spent.name, format_bytes(job.spent.scanned_bytes))

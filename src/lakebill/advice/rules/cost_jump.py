"""A model whose daily cost stepped up, and has stayed up."""

import shlex
from collections.abc import Iterator, Sequence
from datetime import date
from statistics import median
from typing import NamedTuple

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Cut, Draft
from lakebill.files import sql_beside
from lakebill.units import format_money

DAYS_BEFORE, DAYS_AFTER = 7, 3
MIN_RATIO = 2
MIN_STEP = 1.5  # from the week before to every day since, which growth and weekends do not make
MAX_SWING = 2  # in the week before: a cost that swings more has runs of dear days by chance


class Day(NamedTuple):
    day: date
    units: float
    builds: int
    main_shape: int | None


def cost_jump(estate: Estate) -> Iterator[Draft]:
    estate.require_days(DAYS_BEFORE + DAYS_AFTER + 2)
    workload = estate.workload
    for model in estate.fetch(
        sql_beside(__file__, "cost_jump").format(units=workload.costs.units_sql),
        first_day=workload.first_at.date(),
        last_day=workload.last_at.date(),
        min_days=DAYS_BEFORE + DAYS_AFTER,
        min_ratio=MIN_RATIO,
    ):
        days = [Day(*day) for day in model["days"]]
        if (at := _jump(days)) is None:
            continue
        before, after = days[at - DAYS_BEFORE : at], days[at:]
        was, now = (median(day.units for day in part) for part in (before, after))
        shapes = estate.spenders[model["spender_id"]]
        shapes = [shape for shape in shapes if shape.environment == model["environment"]]
        excess_share = (now - was) * len(after) / sum(day.units for day in days)
        was_cost, now_cost = (format_money(workload.costs.cost(round(u))) for u in (was, now))
        cause, step = _cause(before, after)
        yield Draft(
            subject=shapes[0].subject,
            summary=f"Its cost jumped on {after[0].day}.",
            evidence=[
                f"Its median day went from {was_cost} to {now_cost}, and all {len(after):,} days "
                "since have been dearer than any in the week before.",
                cause,
                "The saving is the excess so far, spread over the period. It grows while it lasts.",
            ],
            steps=[step, f"See each statement: lakebill trace {shlex.quote(shapes[0].name or '')}"],
            gives_up="Whatever the change was for.",
            effects=[Cut(shape, runs_saved=min(excess_share, 1)) for shape in shapes],
        )


def _jump(days: Sequence[Day]) -> int | None:
    """The position of the first day at the new level."""
    units = [day.units for day in days]
    for at in range(DAYS_BEFORE, len(days) - DAYS_AFTER + 1):
        before, after = units[at - DAYS_BEFORE : at], units[at:]
        usual, dearest = median(before), max(before)
        is_step = min(after) >= MIN_STEP * dearest and median(after) >= MIN_RATIO * usual > 0
        if is_step and dearest <= MAX_SWING * usual:
            return at
    return None


def _cause(before: Sequence[Day], after: Sequence[Day]) -> tuple[str, str]:
    """And what to do about it."""
    was, now = (median(day.builds for day in part) for part in (before, after))
    if now >= MIN_STEP * was:
        return (
            f"It is built {now:,.0f} times a day, up from {was:,.0f}.",
            "Find the schedule or trigger that was added, and whether a reader needs it.",
        )
    if after[0].main_shape not in {day.main_shape for day in before}:
        return (
            "Its SQL changed on that day.",
            "Review that day's deploy for a lost filter, a new join or a full refresh.",
        )
    return (
        "Its SQL and schedule are the same, and each build does more.",
        "Look upstream for a backfill, a changed view, or a compaction that undid pruning.",
    )

"""Rewriting a test of a function of a time column as a half-open range of the column itself.

Each function here never falls as the column rises. So for a constant there is a first moment at
which the function reaches it, and a first at which it has passed it, and every comparison can be
said with those two. The range is NULL exactly when the test was, so it may stand under NOT.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from sqlglot import exp

from lakebill.advice.pruning.comparisons import Comparison
from lakebill.advice.pruning.days import Day, Later, next_period, odd_midnights, start_of, time_zone
from lakebill.advice.pruning.grains import Grain, grain_of
from lakebill.connections.trino import quote_literal
from lakebill.patching import NoSafePatchError, has_jinja

MAX_LISTED = 100  # values of an IN
_STEADY_FUNCTIONS = ("at_timezone", "with_timezone", "from_iso8601_date", "last_day_of_month")
_Type = exp.DataType.Type


@dataclass(frozen=True)
class Spelling:
    """How the file that is being changed writes things."""

    text_of: Callable[[exp.Expr], str] = lambda node: node.sql("trino")
    keyword: Callable[[str], str] = str
    gap: str = " "  # before the second half of a range


def as_range(
    comparison: Comparison, value: exp.Expr, kind: str, column: str, spelling: Spelling
) -> str:
    """`value` is what the operand computes from `column`, whose type is `kind`."""
    grain, word = grain_of(value, kind), spelling.keyword
    if len(comparison.constants) > MAX_LISTED:
        raise NoSafePatchError(f"it lists over {MAX_LISTED} values")
    if any(map(_may_vary, comparison.constants)):
        raise NoSafePatchError("a range would work out its random bound twice")
    edges = [_edges(constant, grain, kind, spelling) for constant in comparison.constants]
    (reached, passed), last_passed = edges[0], edges[-1][1]
    above = f"{column} > " if grain.unit is None else f"{column} >= "
    below = f"{column} <= " if grain.unit is None else f"{column} < "

    def between(low: str, high: str, gap: str = " ") -> str:
        return f"{column} >= {low}{gap}{word('and')} {below}{high}"

    listed = f" {word('or')} ".join(f"({between(*pair)})" for pair in edges)
    text = {
        ">=": f"{column} >= {reached}",
        ">": above + passed,
        "<": f"{column} < {reached}",
        "<=": below + passed,
        "<>": f"({column} < {reached} {word('or')} {above}{passed})",
        "in": f"({listed})" if len(edges) > 1 else listed,
    }.get(comparison.operator)
    if text is None:
        is_bare = isinstance(comparison.node.parent, exp.And | exp.Paren | exp.Where | exp.Join)
        is_bare &= not comparison.is_negated
        text = between(reached, last_passed, spelling.gap if is_bare else " ")
        text = text if is_bare else f"({text})"
    return f"{word('not')} {text}" if comparison.is_negated else text


def is_date(node: exp.Expr) -> bool:
    """A Jinja value counts as one: the query that it became has been checked."""
    node = node.unnest()
    if isinstance(node, exp.Add | exp.Sub):
        return is_date(node.this) and isinstance(node.expression, exp.Interval)
    if isinstance(node, exp.DateAdd | exp.TimestampTrunc | exp.DateTrunc):
        return is_date(node.this)
    if isinstance(node, exp.Cast):
        return node.to.is_type(_Type.DATE)
    is_hole = isinstance(node, exp.Column) and has_jinja(node)
    return is_hole or isinstance(node, exp.Date | exp.CurrentDate | exp.FromISO8601Date)


def literal_day(node: exp.Expr) -> date | None:
    if isinstance(node, exp.Cast | exp.Date) and is_date(node) and node.this.is_string:
        return _written_as(node.this.name, "%Y-%m-%d")
    return None


def literal_moment(node: exp.Expr) -> datetime | None:
    """In UTC if it has a zone. None if the clocks there show that time twice, or never."""
    if not (isinstance(node, exp.Cast) and node.this.is_string):
        return None
    with suppress(ValueError, OverflowError, NoSafePatchError):
        if not node.to.is_type(_Type.TIMESTAMPTZ):
            moment = datetime.fromisoformat(node.this.name)
            return None if moment.tzinfo else moment
        clock, _, zone = node.this.name.rpartition(" ")
        moment = datetime.fromisoformat(clock).replace(tzinfo=time_zone(zone))
        if moment.utcoffset() == moment.replace(fold=1).utcoffset():
            return moment.astimezone(UTC)
    return None


def _may_vary(constant: exp.Expr) -> bool:
    calls = (call.name.lower() for call in constant.find_all(exp.Anonymous))
    is_random = constant.find(exp.Rand, exp.Uuid) is not None
    return is_random or any(name not in _STEADY_FUNCTIONS for name in calls)


def _edges(constant: exp.Expr, grain: Grain, kind: str, spelling: Spelling) -> tuple[str, str]:
    """Where the function reaches the constant, and where it has passed it."""
    if grain.unit is None:  # only the zone was changed, which moves no instant
        return spelling.text_of(constant), spelling.text_of(constant)
    try:
        reached, passed = (
            start_of(next_period(day, grain.unit), kind, grain, spelling.keyword)
            for day in _days_around(constant, grain, spelling.text_of(constant))
        )
    except (OverflowError, ValueError):
        raise NoSafePatchError("its bound is at the end of the calendar") from None
    return reached, passed


def _days_around(constant: exp.Expr, grain: Grain, sql: str) -> tuple[Day, Day]:
    """On the function's calendar: the day of the moment just before the constant, and its own."""
    day: Day | None = None
    if grain.form == "timestamptz" and odd_midnights(grain.zone or "UTC"):
        raise NoSafePatchError(f"some days do not start at one midnight in {grain.zone}")
    if grain.form in ("timestamp", "timestamptz") and (moment := _on_calendar(constant, grain)):
        return (moment - timedelta(microseconds=1)).date(), moment.date()
    if grain.form == "timestamptz" and is_date(constant):
        # Trino takes a date for midnight in the session's zone, so the range must too.
        midnight, zone = f"cast({sql} as timestamp with time zone)", quote_literal(grain.zone or "")
        before = Later(f"date(at_timezone({midnight} - interval '1' second, {zone}))")
        return before, Later(f"date(at_timezone({midnight}, {zone}))")
    if grain.form in ("date", "timestamp") and is_date(constant):
        day = literal_day(constant) or Later(sql)
    elif grain.form == "year" and isinstance(constant, exp.Literal) and constant.is_int:
        day = date(int(constant.name), 1, 1)
    elif grain.form.startswith("%") and constant.is_string:
        day = _written_as(constant.name, grain.form)
    if day is None:
        raise NoSafePatchError("what it is compared with is not plainly a day")
    return day + timedelta(-1), day


def _on_calendar(constant: exp.Expr, grain: Grain) -> datetime | None:
    """A literal of the function's own type, as a clock on its calendar would show it."""
    kind = _Type.TIMESTAMPTZ if grain.form == "timestamptz" else _Type.TIMESTAMP
    is_alike = isinstance(constant, exp.Cast) and constant.to.is_type(kind)
    moment = literal_moment(constant) if is_alike and _is_exact(constant.this.name) else None
    return moment.astimezone(time_zone(grain.zone)) if moment and grain.zone else moment


def _is_exact(text: str) -> bool:
    """A fraction of a second may be rounded by a cast, or be finer than Python's."""
    return not text.partition(".")[2].partition(" ")[0].strip("0")


def _written_as(text: str, form: str) -> date | None:
    """Only if it is written in full: as text, 2024-7-9 sorts after 2024-12-31."""
    with suppress(ValueError):
        day = date.fromisoformat(text if form == "%Y-%m-%d" else f"{text}-01")
        return day if day.strftime(form) == text else None
    return None

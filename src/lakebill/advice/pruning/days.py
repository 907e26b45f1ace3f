"""Days that are known now or only when a query runs, and the instants at which they start."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil.relativedelta import relativedelta

from lakebill.advice.pruning.grains import Grain
from lakebill.connections.trino import quote_literal
from lakebill.patching import NoSafePatchError

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_CHECKED_DAYS = range(date(2000, 1, 1).toordinal(), date(2038, 1, 1).toordinal())


@dataclass(frozen=True)
class Later:
    """A day that only the engine can work out: `sql`, plus some days."""

    sql: str
    days: int = 0

    def __add__(self, delta: timedelta) -> "Later":
        return Later(self.sql, self.days + delta.days)

    def __str__(self) -> str:
        return f"date_add('day', {self.days}, {self.sql})" if self.days else self.sql


Day = date | Later


def next_period(day: Day, unit: str) -> Day:
    """The first day of the period after the one that holds `day`."""
    if unit == "day":
        return day + timedelta(1)
    if isinstance(day, Later):
        return Later(f"date_add('{unit}', 1, date_trunc('{unit}', {day}))")
    if unit == "week":
        return day + timedelta(7 - day.weekday())
    return day.replace(day=1) + relativedelta(
        months=_MONTHS[unit] - (day.month - 1) % _MONTHS[unit]
    )


def start_of(day: Day, kind: str, grain: Grain, keyword: Callable[[str], str]) -> str:
    """SQL for the day's first moment, in the type of the column that it will be compared with."""
    if kind == "date":
        return str(day) if isinstance(day, Later) else f"{keyword('date')} '{day}'"
    if isinstance(day, date):
        return f"{keyword('timestamp')} '{_first_moment(day, grain)}'"
    midnight = f"{keyword('cast')}({day} {keyword('as timestamp')})"
    if grain.zone and "repeated" in odd_midnights(grain.zone):
        raise NoSafePatchError(f"midnight comes twice on some days in {grain.zone}")
    return f"with_timezone({midnight}, {quote_literal(grain.zone)})" if grain.zone else midnight


@cache
def time_zone(name: str) -> tzinfo:
    with suppress(ValueError):
        if name[:1] in ("+", "-") and (offset := time.fromisoformat(f"00:00{name}").tzinfo):
            return offset
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise NoSafePatchError("its time zone is not a known one") from None


@cache
def odd_midnights(zone: str) -> set[str]:
    """Whether clock changes there have `skipped` or `repeated` a midnight."""
    midnights = (
        datetime.combine(date.fromordinal(n), time(), time_zone(zone)) for n in _CHECKED_DAYS
    )
    return set(filter(None, map(_oddness, midnights)))


def _first_moment(day: date, grain: Grain) -> str:
    """With the zone's name, or with its offset at a time when the name would leave a doubt."""
    zone = time_zone(grain.zone or "UTC")
    moment = datetime.combine(day, time(), zone)
    if _oddness(moment) == _oddness(moment - timedelta(seconds=1)) == "repeated":
        raise NoSafePatchError(f"the date went backwards in {grain.zone} on one of its days")
    if grain.is_rounded:
        moment = (moment.astimezone(UTC) - timedelta(microseconds=500)).astimezone(zone)
    clock = moment.replace(tzinfo=None).isoformat(" ")
    offset = moment.isoformat(" ").removeprefix(clock)
    return f"{clock} {offset if _oddness(moment) else grain.zone}" if grain.zone else clock


def _oddness(local: datetime) -> str | None:
    first, second = local.replace(fold=0).timestamp(), local.replace(fold=1).timestamp()
    return None if first == second else "repeated" if first < second else "skipped"

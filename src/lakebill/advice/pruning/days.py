"""Days that are known now or only when a query runs, and the instants at which they start."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil.relativedelta import relativedelta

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


def start_of(day: Day, kind: str, zone: str | None, in_capitals: bool = False) -> str:
    """SQL for the day's first moment, in the type of the column that it will be compared with."""
    typed = str.upper if in_capitals else str
    if isinstance(day, Later):
        midnight = f"{typed('cast')}({day} {typed('as timestamp')})"
        if zone and "repeated" in odd_midnights(zone):
            raise NoSafePatchError(f"midnight comes twice on some days in {zone}")
        if zone:
            return f"with_timezone({midnight}, {quote_literal(zone)})"
        return str(day) if kind == "date" else midnight
    if kind == "date":
        return f"{typed('date')} '{day}'"
    suffix = f" {_zone_at_midnight(day, zone)}" if zone else ""
    return f"{typed('timestamp')} '{day} 00:00:00{suffix}'"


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


def _zone_at_midnight(day: date, zone: str) -> str:
    """The zone's name, or its offset on a day when the name would leave a doubt."""
    midnight = datetime.combine(day, time(), time_zone(zone))
    if _oddness(midnight) == _oddness(midnight - timedelta(seconds=1)) == "repeated":
        raise NoSafePatchError(f"the date went backwards in {zone} on one of its days")
    return midnight.isoformat()[19:] if _oddness(midnight) else zone


def _oddness(local: datetime) -> str | None:
    first, second = local.timestamp(), local.replace(fold=1).timestamp()
    return None if first == second else "repeated" if first < second else "skipped"

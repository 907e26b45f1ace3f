"""What is assumed about a week: what runs on a timer, and who opens which tile."""

from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, RootModel

from lakebill.errors import LakebillError
from lakebill.lab.week.books import WEEK
from lakebill.units import parse_duration

DAY, HOUR, MINUTE = timedelta(days=1), timedelta(hours=1), timedelta(minutes=1)
TIMERS_START = timedelta(hours=22)


def _is_an_interval(text: str) -> str:
    try:
        if MINUTE <= parse_duration(text) <= WEEK:
            return text
    except LakebillError:
        pass
    raise ValueError("give an interval from 1m to 1w, such as 15m, 6h or 1d")


Interval = Annotated[str, AfterValidator(_is_an_interval)]
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]


class Schedule(BaseModel, extra="forbid", frozen=True):
    """schedule.toml."""

    syncs: dict[Name, Interval]
    derived: dict[Name, Interval] = {}
    refreshes: dict[Name, Interval] = {}


class Tile(BaseModel, extra="forbid", frozen=True):
    board: str
    viewers: str = ""
    views_per_day: int = 0
    hours: tuple[int, int] = (0, 24)
    needs: dict[str, Interval] = {}  # for each source, the oldest data that will do

    def views(self) -> list[timedelta]:
        """Evenly spread over its hours, on every day of the week."""
        opens, closes = (hour * HOUR for hour in self.hours)
        return [
            day * DAY + opens + (closes - opens) * view / self.views_per_day
            for day in range(WEEK.days)
            for view in range(self.views_per_day)
        ]


Tiles = RootModel[dict[str, Tile]]  # tiles.toml


def ticks(interval: str) -> set[timedelta]:
    """When a timer fires, from the start of the week."""
    step = parse_duration(interval)
    first = TIMERS_START % step
    return {first + step * count for count in range(-((first - WEEK) // step))}

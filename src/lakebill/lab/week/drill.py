"""The closing drill: faults drawn from a seed, and laid on a lean week until its bill doubles.

No fault changes an answer, so undoing them all is always a solution.
"""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from random import Random
from typing import Self

from lakebill.lab.week.estate import Estate
from lakebill.lab.week.schedule import Tile
from lakebill.units import parse_duration

# More viewers are no fault, and stay on the bill. At most a fifth more, of a bill that has
# doubled, leaves the 40% that the drill asks for.
MORE_VIEWS = 1.15
INTERVALS = (
    *("12h", "8h", "6h", "4h", "3h", "2h", "90m", "1h", "45m", "30m", "20m", "15m", "12m"),
    *("10m", "8m", "6m", "5m", "4m", "3m", "2m", "90s", "1m"),
)


@dataclass(frozen=True)
class Edit:
    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Timer:
    section: str  # of schedule.toml
    name: str

    def set_in(self, schedule_text: str, interval: str) -> str:
        lines, setting = schedule_text.splitlines(), f'{self.name} = "{interval}"'
        if own := [line for line in lines if line.startswith(f"{self.name} =")]:
            return schedule_text.replace(own[0], setting)
        return schedule_text.replace(f"[{self.section}]", f"[{self.section}]\n{setting}")

    def set_on(self, estate: Estate, interval: str) -> Estate:
        timers = getattr(estate.schedule, self.section) | {self.name: interval}
        schedule = estate.schedule.model_copy(update={self.section: timers})
        return estate.model_copy(update={"schedule": schedule})

    def interval(self, estate: Estate) -> str:
        """What is not on the schedule counts as the slowest that can be."""
        return str(getattr(estate.schedule, self.section).get(self.name, "1w"))

    def faster(self, estate: Estate) -> list[str]:
        """The intervals that would run it more often than it does, slowest first."""
        now = parse_duration(self.interval(estate))
        return [interval for interval in INTERVALS if parse_duration(interval) < now]


EDITS = (
    Edit("models/product_sales.sql", "select product_id, name, brand, lines", "select *"),
    Edit(
        "models/web_visits.sql",
        "loaded_date between date '2026-10-11' and date '2026-10-24'",
        "format_datetime(happened_at, 'yyyy-MM-dd') between '2026-10-11' and '2026-10-24'",
    ),
    Edit(
        "sql/tiles/weekly_revenue.sql",
        "date '2026-10-18' and date '2026-10-27'  -- up to three days late",
        "date '2026-09-27' and date '2026-10-27'",
    ),
    Edit(
        "sql/tiles/conversion.sql",
        "date '2026-10-21' and date '2026-10-27'",
        "date '2026-10-14' and date '2026-10-27'\n"
        "    and format_datetime(happened_at, 'yyyy-MM-dd') >= '2026-10-21'",
    ),
    Edit(
        "sql/tiles/stock_gaps.sql",
        "from empty_shelves",
        "from (\n"
        "    select store_id, loaded_date as night, if(on_hand = 0, 1, 0) as empty_shelves\n"
        "    from raw.stock_counts\n"
        "    where loaded_date between date '2026-10-20' and date '2026-10-27'\n"
        ")",
    ),
)
TIMERS = (
    Timer("syncs", "sales_lines"),
    Timer("syncs", "web_events"),
    Timer("derived", "basket_sizes"),
    Timer("derived", "empty_shelves"),
    Timer("refreshes", "wallet_standup"),
    Timer("refreshes", "discount_launch"),
    Timer("refreshes", "conversion"),
)
POPULAR = ("store_takings", "weekly_revenue", "conversion")


@dataclass(frozen=True)
class Hand:
    edit: Edit
    timers: list[Timer]
    popular_tile: str

    @classmethod
    def draw(cls, seed: int) -> Self:
        draw = Random(seed)
        return cls(draw.choice(EDITS), draw.sample(TIMERS, 2), draw.choice(POPULAR))

    def viewed(self, tiles: Mapping[str, Tile]) -> dict[str, Tile]:
        tile = tiles[self.popular_tile]
        more = {"views_per_day": int(tile.views_per_day * MORE_VIEWS)}
        return {**tiles, self.popular_tile: tile.model_copy(update=more)}

    def doubled(self, usual: Estate, edited: Estate, unit_cost: Callable[[int], Decimal]) -> Estate:
        """Speed up each timer until it has made its share of what the edit left to make."""

        def cost(estate: Estate) -> Decimal:
            costs = (unit_cost(one.scanned_bytes) * len(runs) for one, runs in estate.runs())
            return sum(costs, Decimal(0))

        def cost_at(timer: Timer, estate: Estate, interval: str) -> Decimal:
            return cost(timer.set_on(estate, interval))

        estate, double = edited, 2 * cost(usual)
        for position, timer in enumerate(self.timers):
            so_far, intervals = cost(estate), timer.faster(usual)
            goal = so_far + (double - so_far) / (len(self.timers) - position)
            enough = bisect_left(intervals[:-1], goal, key=partial(cost_at, timer, estate))
            estate = timer.set_on(estate, intervals[enough])
        return estate

"""An estate of dbt models, derived tables and tiles: what each statement read, and when it runs."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Literal

from pydantic import BaseModel

from lakebill.errors import LakebillError
from lakebill.lab.week.books import WEEK, Arrival
from lakebill.lab.week.schedule import Schedule, Tile, ticks
from lakebill.units import parse_duration

SCHEDULERS = {"model": "dbt", "derived": "portal-scheduler", "tile": "portal-scheduler"}
BETWEEN_STATEMENTS = timedelta(seconds=2)  # of those that one tick of the clock starts


class Statement(BaseModel, frozen=True):
    """All measured, once."""

    kind: Literal["model", "derived", "tile"]
    name: str  # the table that it builds, or the tile
    query_id: str
    scanned_bytes: int
    reads: dict[str, int | None]  # bytes by table, where Trino tells them apart
    answer: str = ""  # a digest of a tile's rows


class Estate(BaseModel, frozen=True):
    statements: list[Statement]  # each after those whose tables it reads
    schedule: Schedule
    tiles: dict[str, Tile]

    def tile(self, name: str) -> Statement:
        return next(one for one in self.statements if (one.kind, one.name) == ("tile", name))

    @property
    def opened(self) -> dict[str, Tile]:
        return {name: tile for name, tile in self.tiles.items() if tile.views_per_day}

    def runs(self) -> Iterator[tuple[Statement, list[tuple[timedelta, str]]]]:
        """Each statement, with when it runs in the week and as which user."""
        changes = {source: ticks(interval) for source, interval in self.schedule.syncs.items()}
        for position, statement in enumerate(self.statements):
            if unknown := statement.reads.keys() - changes.keys():
                raise LakebillError(
                    f"{statement.name} reads {min(unknown)}, which nothing keeps up to date. "
                    "Make it a model, or give it a line in schedule.toml."
                )
            if statement.kind == "model":
                timed = set[timedelta]().union(*(changes[table] for table in statement.reads))
            else:
                timed = ticks(interval) if (interval := self._timer(statement)) else set()
            delay, scheduler = BETWEEN_STATEMENTS * position, SCHEDULERS[statement.kind]
            runs = [((tick + delay) % WEEK, scheduler) for tick in sorted(timed)]
            if statement.kind == "tile":
                tile = self.tiles[statement.name]
                runs += [(view, tile.viewers) for view in tile.views()]
            else:
                changes[statement.name] = timed
            yield statement, runs

    def arrivals(self, scale: float) -> Iterator[Arrival]:
        for statement, runs in self.runs():
            yield from (Arrival(statement.query_id, when, user, scale) for when, user in runs)

    def upstream(self, tile: str) -> dict[str, timedelta]:
        """Each table behind a tile, with the longest interval of any timer on the way from it."""
        timers = self.schedule.syncs | self.schedule.derived
        waits = dict.fromkeys(self.tile(tile).reads, timedelta())

        def wait_for(table: str) -> timedelta:
            return max(waits[table], parse_duration(timers.get(table, "0s")))

        for statement in reversed(self.statements):
            if statement.kind != "tile" and statement.name in waits:
                for table in statement.reads:
                    waits[table] = max(waits.get(table, timedelta()), wait_for(statement.name))
        return {table: wait_for(table) for table in waits}

    def bytes_read_from(self, table: str) -> int:
        """By one run of everything. A statement's bytes all count if its tables' are unknown."""
        return sum(
            one.scanned_bytes if (size_bytes := one.reads.get(table, 0)) is None else size_bytes
            for one in self.statements
        )

    def _timer(self, statement: Statement) -> str | None:
        timers = self.schedule.refreshes if statement.kind == "tile" else self.schedule.derived
        return timers.get(statement.name)

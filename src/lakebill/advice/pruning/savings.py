"""What a query read of each table, and how much less it would with a filter that prunes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, date
from typing import NamedTuple

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Cut
from lakebill.advice.pruning.lineage import Origin
from lakebill.advice.pruning.queries import Query
from lakebill.advice.pruning.timelines import Timelines
from lakebill.advice.shapes import Shape
from lakebill.connections.trino import QueryFailedError
from lakebill.sqltext.statement import BadStatementError, parse_statement
from lakebill.units import format_bytes

LEAST_SAVED_SHARE = 0.3  # of a table's scan: less is within what the model could get wrong
WHOLE_SHARE = 0.8  # of a table's rows: with this many read, nothing was pruned to speak of
MAX_PLANNED = 25  # queries that Trino is asked to plan, at four statements each


class Days(NamedTuple):
    """Those that a filter leaves of one scan. Both ends are included."""

    origin: Origin
    first: date = date.min
    last: date = date.max


def cuts_from_metadata(estate: Estate, query: Query, kept: Iterable[Days]) -> list[Cut]:
    """Of each table that was read whole, the share that is in files of other days."""
    shape, timelines = query.shape, estate.shared(Timelines)
    by_scan: dict[int, list[Days]] = defaultdict(list)
    for days in kept:
        by_scan[id(days.origin.scan)].append(days)
    scans = Counter(table.meta.get("table") for table in query.lineage.tree.find_all(exp.Table))
    saved_shares: dict[str, float] = defaultdict(float)
    for ranges in by_scan.values():
        table, shares = ranges[0].origin.table, [1.0]
        for line in timelines.of(table) if is_read_whole(estate, shape, table) else ():
            on_column = [days for days in ranges if days.origin.column == line.column]
            first = max((days.first for days in on_column), default=date.min)
            last = min((days.last for days in on_column), default=date.max)
            shares.append(line.share_of(first, last))
        saved_shares[table] += (1 - min(shares)) / scans[table]
    return [cut for table, share in saved_shares.items() for cut in cut_of(shape, table, share)]


def cut_of(shape: Shape, table: str, saved_share: float) -> list[Cut]:
    """None, unless it is worth the trouble."""
    saved_bytes = saved_share * measured_bytes(shape, table)
    return [Cut(shape, saved_bytes, table)] if saved_share >= LEAST_SAVED_SHARE else []


class Planner:
    """For filters whose days only Trino can work out, and for scans that were partly pruned."""

    def __init__(self, estate: Estate) -> None:
        self._estate, self._planned = estate, 0

    def cuts(self, query: Query, after_sql: str) -> list[Cut]:
        """No more is saved than the query was measured to read."""
        shape, self._planned = query.shape, self._planned + 1
        if self._planned > MAX_PLANNED:
            self._estate.notes.append(f"Only the costliest {MAX_PLANNED} filters were planned.")
            return []
        try:
            before, after = (self._modelled_bytes(shape, sql) for sql in (query.sql, after_sql))
        except (QueryFailedError, BadStatementError):
            self._estate.notes.append(f"Passed over: Trino cannot plan {shape.subject} today.")
            return []
        cuts = []
        for table, before_bytes in before.items():
            measured, after_bytes = measured_bytes(shape, table), after.get(table, 0)
            if measured and before_bytes and after_bytes is not None:
                cuts += cut_of(shape, table, (min(before_bytes, measured) - after_bytes) / measured)
        return cuts

    def _modelled_bytes(self, shape: Shape, sql: str) -> dict[str, int | None]:
        """With the clock and the tables as they were when the shape ran."""
        then = parse_statement(sql).as_it_ran(shape.ran_at, {})
        estimate = self._estate.estimator.estimate(then, shape.default_schema, as_of=shape.ran_at)
        return {table.table: table.physical.expected_bytes for table in estimate.tables}


def measured_bytes(shape: Shape, table: str) -> int:
    """A query that has no figure for each table has its total."""
    if not (read := shape.reads.get(table)):
        return 0
    return (shape.scanned_bytes or 0) if read.scanned_bytes is None else read.scanned_bytes


def is_read_whole(estate: Estate, shape: Shape, table: str) -> bool:
    """By rows, since a scan of few columns reads few bytes without pruning anything."""
    files, read = estate.table(table), shape.reads.get(table)
    if not (files and read and measured_bytes(shape, table)):
        return False
    then = files.table.snapshot_as_of_timestamp(_milliseconds(shape)) or files.snapshot
    totals = then.summary if then and then.summary else {}
    if read.scanned_rows:
        return read.scanned_rows >= WHOLE_SHARE * int(totals.get("total-records") or 0) > 0
    return (
        measured_bytes(shape, table) >= WHOLE_SHARE * int(totals.get("total-files-size") or 0) > 0
    )


def saving_evidence(cuts: list[Cut]) -> list[str]:
    return [
        f"A run read {format_bytes(before := measured_bytes(cut.shape, cut.table or ''))} of "
        f"{cut.table} (measured), and would read {format_bytes(round(before - cut.saved_bytes))} "
        "(modelled)."
        for cut in cuts
    ]


def _milliseconds(shape: Shape) -> int:
    return int(shape.ran_at.replace(tzinfo=UTC).timestamp() * 1e3)

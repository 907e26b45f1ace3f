"""How many days late a table's rows have been seen to arrive or to change."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lakebill.advice.estate import Estate
from lakebill.advice.pruning.timelines import Span, Timeline, Timelines

LEAST_COMMITS = 7


@dataclass(frozen=True)
class Lateness:
    days: int
    evidence: str
    is_established: bool = True  # by enough loads to size a window that rows could be lost to


def in_days(count: int) -> str:
    return f"{count:,} day{'s' * (count != 1)}"


def lateness_of(estate: Estate, line: Timeline) -> Lateness | None:
    """The worst that the table, or any that it is built from, has a record of."""
    timelines = estate.shared(Timelines)
    seen = list(_in_commits(line))
    # One calendar may trail another: a local date starts before the UTC day that it is stored in.
    trailing_days = _days_behind(line, timelines.of(line.table)[0])
    for table in _with_upstream(estate, line.table):
        for other in timelines.of(table):
            arrival = timelines.of(table)[0]
            if table != line.table:
                seen += _in_commits(other, trailing_days)
            if arrival.is_partition and (days := _days_behind(other, arrival)):
                evidence = (
                    f"In {table}, {other.column} is at most {in_days(days)} before "
                    f"{arrival.column}, over {len(other.files):,} files (measured)."
                )
                seen.append(Lateness(days + trailing_days * (table != line.table), evidence))
    worst = max(seen, key=lambda lateness: lateness.days, default=None)
    return worst and replace(worst, is_established=any(one.is_established for one in seen))


def _with_upstream(estate: Estate, table: str) -> list[str]:
    tables = [table]
    for built in tables:  # grows as it is read
        writers = estate.writers.get(built, ())
        tables += sorted({read for shape in writers for read in shape.reads} - set(tables))
    return tables


def _days_behind(line: Timeline, other: Timeline) -> int:
    starts = {span.path: span.first_day for span in other.files}
    gaps = (starts[span.path] - span.first_day for span in line.files if span.path in starts)
    return max([0, *gaps])


def _in_commits(line: Timeline, more_days: int = 0) -> Iterator[Lateness]:
    """How far back from the day after the table's newest a commit has added or deleted rows."""
    commits: dict[int, list[Span]] = defaultdict(list)
    for span in (*line.files, *line.deletes):
        commits[span.sequence].append(span)
    reaches, newest = [], None
    for _, spans in sorted(commits.items()):
        last_day = max(span.last_day for span in spans)
        if newest is not None and spans[0].is_delivery:
            # A commit that brings no new day is itself on the newest.
            today = min(max(last_day, newest), newest + 1)
            reaches.append(max(today - min(span.first_day for span in spans), 0))
        newest = last_day if newest is None else max(newest, last_day)
    if reaches:
        yield Lateness(
            max(reaches) + more_days,
            f"In {line.table}, a commit has changed rows at most {in_days(max(reaches))} old by "
            f"{line.column}, over {len(reaches):,} of them (measured).",
            is_established=len(reaches) >= LEAST_COMMITS,
        )

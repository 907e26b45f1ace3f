"""Which days each of a table's files holds, from Iceberg's metadata alone."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from statistics import median
from typing import TYPE_CHECKING, Any

from lakebill.advice.estate import Estate
from lakebill.advice.pruning.grains import TIME_KINDS

if TYPE_CHECKING:
    from pyiceberg.manifest import ManifestEntry
    from pyiceberg.types import NestedField

    from lakebill.estimate.tables import TableFiles

MOST_SPREAD = 0.25  # of a table's days: if the usual file spans more, a filter skips little
_EPOCH = date(1970, 1, 1)
_MICROS_A_DAY = 86_400_000_000


@dataclass(frozen=True)
class Span:
    """One file. A day is a number, of UTC days from 1970."""

    path: str
    first_day: int
    last_day: int
    size_bytes: int
    sequence: int  # of the commit that added it
    is_delivery: bool  # by a commit that is still known, and that was no compaction


@dataclass(frozen=True)
class Timeline:
    """A date or timestamp column by which a table's files can be skipped."""

    table: str
    column: str
    is_partition: bool
    files: list[Span]
    deletes: list[Span]  # on the first day of the partition whose rows each deletes
    undated_bytes: int  # of files that any filter has to read

    @property
    def oldest(self) -> date:
        return _EPOCH + timedelta(min(span.first_day for span in self.files))

    def newest(self, today: date) -> date:
        """Rows dated in the future do not count."""
        limit = (today - _EPOCH).days + 1
        days = (min(span.last_day, limit) for span in self.files if span.first_day <= limit)
        return _EPOCH + timedelta(max(days, default=limit))

    def share_of(self, first: date, last: date = date.max) -> float:
        """Of the table's bytes, those in files that a filter for these days would read."""
        low, high = (first - _EPOCH).days, (last - _EPOCH).days
        kept = sum(
            s.size_bytes for s in self.files if max(s.first_day, low) <= min(s.last_day, high)
        )
        total = sum(span.size_bytes for span in self.files)
        return (kept + self.undated_bytes) / (total + self.undated_bytes)


class Timelines:
    def __init__(self, estate: Estate) -> None:
        self._estate, self.of = estate, cache(self._of)

    def find(self, table: str, column: str) -> Timeline | None:
        return next((line for line in self.of(table) if line.column == column), None)

    def _of(self, name: str) -> list[Timeline]:
        """Those of partition columns first."""
        table = self._estate.table(name)
        fields = (
            [f for f in table.schema.fields if str(f.field_type) in TIME_KINDS] if table else []
        )
        if not (table and table.snapshot and fields):
            return []
        with ThreadPoolExecutor(8) as pool:
            manifests = table.snapshot.manifests(io := table.table.io)
            listed = pool.map(lambda manifest: manifest.fetch_manifest_entry(io), manifests)
            entries = [entry for some in listed for entry in some]
        lines = (_timeline(name, table, field, entries) for field in fields)
        return sorted(filter(_is_clustered, lines), key=lambda line: not line.is_partition)


def _timeline(
    name: str, table: "TableFiles", field: "NestedField", entries: "list[ManifestEntry]"
) -> Timeline:
    deliveries = {
        snapshot.snapshot_id
        for snapshot in table.table.snapshots()
        if snapshot.summary and snapshot.summary.operation.value != "replace"
    }
    files, deletes, undated_bytes = [], [], 0
    for entry in entries:
        file = entry.data_file
        commit = (entry.sequence_number or 0, entry.snapshot_id in deliveries)
        days = _bounds(field, file.lower_bounds, file.upper_bounds)
        if file.content:
            starts = _partition_days(table, field, file)
            deletes += [Span(file.file_path, day, day, 0, *commit) for day in starts]
        elif days:
            files.append(Span(file.file_path, *days, file.file_size_in_bytes, *commit))
        else:
            undated_bytes += file.file_size_in_bytes
    is_partition = any(part.source_id == field.field_id for part in table.table.spec().fields)
    return Timeline(name, field.name.lower(), is_partition, files, deletes, undated_bytes)


def _bounds(field: "NestedField", *sides: dict[int, bytes] | None) -> tuple[int, int] | None:
    first, last = ((side or {}).get(field.field_id) for side in sides)
    if first is None or last is None:
        return None
    low, high = (int.from_bytes(bound, "little", signed=True) for bound in (first, last))
    return _day(field, low), _day(field, high)


def _partition_days(table: "TableFiles", field: "NestedField", file: Any) -> Iterator[int]:
    for at, part in enumerate(table.table.specs()[file.spec_id].fields):
        transform, value = str(part.transform), file.partition[at]
        if part.source_id == field.field_id and value is not None:
            if transform == "identity":
                yield _day(field, value)
            elif transform in ("month", "year"):
                years, month = divmod(value, 12) if transform == "month" else (value, 0)
                yield (date(1970 + years, month + 1, 1) - _EPOCH).days
            elif transform in ("day", "hour"):
                yield value if transform == "day" else value // 24


def _day(field: "NestedField", value: int) -> int:
    day = value if str(field.field_type) == "date" else value // _MICROS_A_DAY
    return max(day, (date.min - _EPOCH).days)


def _is_clustered(line: Timeline) -> bool:
    if len(line.files) < 2:
        return False
    all_days = max(span.last_day for span in line.files) - min(s.first_day for s in line.files)
    return median(span.last_day - span.first_day for span in line.files) < MOST_SPREAD * all_days

"""The partitioning or sort order that best suits the filters which a table's readers use."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from pyiceberg.table.snapshots import Operation, Snapshot, ancestors_of

from lakebill.advice.estate import Estate
from lakebill.advice.layout.design import Design, Field, buckets_of, column_name, periods_of
from lakebill.advice.layout.study import Outcome, Study, first_few, monthly_bytes, studies
from lakebill.advice.usage.readers import Readers
from lakebill.estimate.physical import ROW_GROUP_BYTES
from lakebill.estimate.reading import Reading
from lakebill.estimate.tables import NotModelledError, TableFiles
from lakebill.units import GIB, MIB

MIN_PARTITION_BYTES = 3 * MIB  # on average. Any smaller, and Trino reads each file whole
MAX_PARTITIONS = 500  # unless each would hold a GiB
MIN_SHARE_SAVED = 0.3  # of what the table's readers read
COLUMNS_TRIED = 4
MAX_IDENTITY_VALUES = 100
COMPACTIONS_TRIED = 3
ROW_GROUPS_WANTED, MIN_ROW_GROUP_BYTES = 16, 2 * MIB


class Compaction(NamedTuple):
    at: datetime
    share_before: float
    share_after: float


@dataclass(frozen=True)
class Mismatch:
    study: Study
    outcome: Outcome
    field_id: int  # the column that the better layout serves
    reading: Reading  # the heaviest scan that filters by it

    @property
    def column(self) -> str:
        return column_name(self.study.table, self.field_id)

    @cached_property
    def compaction(self) -> Compaction | None:
        """The last one after which the heaviest filter opened half as many rows again."""
        table, reading = self.study.table.table, self.reading
        domains = {self.field_id: reading.domains[self.field_id]}

        def share_opened(snapshot: Snapshot) -> float:
            files = TableFiles(table, snapshot)
            if self.field_id not in files.schema.field_ids:  # the column was added later
                return 1
            opened = files.matching(files.in_partitions(domains), domains)
            rows = sum(file.record_count for file in files.in_partitions({}))
            return sum(file.record_count for file in opened) / (rows or 1)

        history = ancestors_of(self.study.table.snapshot, table.metadata)
        rewrites = (s for s in history if s.summary and s.summary.operation == Operation.REPLACE)
        for snapshot in islice(rewrites, COMPACTIONS_TRIED):
            if parent := table.snapshot_by_id(snapshot.parent_snapshot_id or 0):
                before, after = share_opened(parent), share_opened(snapshot)
                if after > 1.5 * before:
                    at = datetime.fromtimestamp(snapshot.timestamp_ms / 1000, UTC)
                    return Compaction(at, before, after)
        return None

    def evidence(self) -> str:
        study, reading = self.study, self.reading
        return (
            f"It is {study.design.describe(study.table)}. Its heaviest filter on {self.column} "
            f"leaves {len(reading.expected):,} of {len(study.files):,} files to be opened."
        )


def mismatches(estate: Estate) -> list[Mismatch]:
    """For `estate.shared`."""
    found: list[Mismatch | None] = []
    for study in first_few([*filter(_has_room, estate.shared(studies))], "a better layout"):
        try:
            found.append(_mismatch(study))
        except NotModelledError as reason:
            estate.notes.append(f"Passed over the layout of {study.name}: {reason}.")
    return list(filter(None, found))


def _has_room(study: Study) -> bool:
    """Whether it is filtered, and the fields in use leave partitions worth splitting."""
    return (
        study.size_bytes >= 2 * MIN_PARTITION_BYTES
        and any(reader.filtered for reader in study.estate.shared(Readers).of(study.name))
        and _partition_bytes(study, study.design_in_use) >= 2 * MIN_PARTITION_BYTES
    )


def _mismatch(study: Study) -> Mismatch | None:
    """Sorting is the last resort: Trino skips only row groups by it, and writers must help."""
    readings, used = _filters(study), study.design_in_use
    splits = {
        design: field_id
        for field_id in readings
        for design in _splits(study, used, readings[field_id], field_id)
        if _is_reasonable(study, design)
    }
    file_bytes = min(_partition_bytes(study, used), GIB)
    group_bytes = min(int(file_bytes / ROW_GROUPS_WANTED) // MIB * MIB, ROW_GROUP_BYTES)
    sorts = {
        Design(used.merged, None, field_id, max(group_bytes, MIN_ROW_GROUP_BYTES)): field_id
        for field_id in readings
        if _is_scattered(study, readings[field_id], field_id)
    }
    for candidates in (splits, sorts):
        outcome = study.best(candidates)
        enough = max(
            outcome.monthly_bytes_before * MIN_SHARE_SAVED if outcome else 0, study.size_bytes
        )
        if outcome and outcome.monthly_bytes_saved >= enough:
            field_id = candidates[outcome.design]
            return Mismatch(study, outcome, field_id, readings[field_id])
    return None


def _filters(study: Study) -> dict[int, Reading]:
    """The columns that Trino brings the most filtering on, each with its heaviest scan."""
    columns = {field.field_id for field in study.table.schema.fields}
    weights, heaviest = Counter[int](), dict[int, Reading]()
    for shape, readings in study.planned.items():
        for reading in readings:
            for field_id in reading.domains.keys() & columns:
                weights[field_id] += round(monthly_bytes(shape, study.name))
                heaviest.setdefault(field_id, reading)
    return {field_id: heaviest[field_id] for field_id, _ in weights.most_common(COLUMNS_TRIED)}


def _splits(study: Study, used: Design, reading: Reading, field_id: int) -> Iterator[Design]:
    """By one more column, or by a shorter period of one that it is partitioned by."""
    table = study.table
    own = next((field for field in used.merged if field.source_id == field_id), None)
    if own and own in (periods := periods_of(table, field_id)):
        yield from (replace(used.swapped(own), split=f) for f in periods[periods.index(own) + 1 :])
    elif not own and _is_scattered(study, reading, field_id):
        yield from (replace(used, split=field) for field in _fields(study, field_id))


def _is_scattered(study: Study, reading: Reading, field_id: int) -> bool:
    """A column that follows the order of the files is pruned by their statistics already."""
    matching = study.table.matching(study.files, {field_id: reading.domains[field_id]})
    is_partitioned = any(field.source_id == field_id for field in study.design.merged)
    return len(matching) * 2 > len(study.files) and not is_partitioned


def _fields(study: Study, field_id: int) -> list[Field]:
    table = study.table
    if periods := periods_of(table, field_id):
        return periods
    has_few_values = len(set(study.values(field_id).sample)) <= MAX_IDENTITY_VALUES
    return [Field(field_id, "identity")] * has_few_values + buckets_of(table, field_id)


def _is_reasonable(study: Study, design: Design) -> bool:
    most = min(study.size_bytes / MIN_PARTITION_BYTES, max(MAX_PARTITIONS, study.size_bytes / GIB))
    return 0 < study.rewritten(design).partitions <= most


def _partition_bytes(study: Study, design: Design) -> float:
    return study.size_bytes / study.rewritten(design).partitions

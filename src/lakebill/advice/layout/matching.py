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
from lakebill.advice.layout.study import Outcome, Study, monthly_bytes, studies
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
    readings: list[Reading]  # the scans that filter by it, the heaviest first

    @property
    def column(self) -> str:
        return column_name(self.study.table, self.field_id)

    @cached_property
    def compaction(self) -> Compaction | None:
        """The last one after which the heaviest filter opened twice the share of rows."""
        table, reading = self.study.table.table, self.readings[0]
        domains = {self.field_id: reading.domains[self.field_id]}

        def share_opened(snapshot: Snapshot) -> float:
            files = TableFiles(table, snapshot)
            opened = files.matching(files.in_partitions(domains), domains)
            rows = sum(file.record_count for file in files.in_partitions({}))
            return sum(file.record_count for file in opened) / (rows or 1)

        history = ancestors_of(self.study.table.snapshot, table.metadata)
        rewrites = (s for s in history if s.summary and s.summary.operation == Operation.REPLACE)
        for snapshot in islice(rewrites, COMPACTIONS_TRIED):
            if parent := table.snapshot_by_id(snapshot.parent_snapshot_id or 0):
                before, after = share_opened(parent), share_opened(snapshot)
                if after > 2 * before:
                    at = datetime.fromtimestamp(snapshot.timestamp_ms / 1000, UTC)
                    return Compaction(at, before, after)
        return None

    def evidence(self) -> str:
        study, reading = self.study, self.readings[0]
        return (
            f"It is {study.design.describe(study.table)}. Its heaviest filter on {self.column} "
            f"leaves {len(reading.expected):,} of {len(study.files):,} files to be opened."
        )


def mismatches(estate: Estate) -> list[Mismatch]:
    """For `estate.shared`."""
    found: list[Mismatch] = []
    for study in estate.shared(studies):
        try:
            found += filter(None, [_mismatch(study)])
        except NotModelledError as reason:
            estate.notes.append(f"Passed over the layout of {study.name}: {reason}.")
    return found


def _mismatch(study: Study) -> Mismatch | None:
    if study.size_bytes < 2 * MIN_PARTITION_BYTES:
        return None
    readers, table = study.estate.shared(Readers).of(study.name), study.table
    filtered = {name for reader in readers for name in reader.filtered}
    named = filtered.union(*(reader.joined for reader in readers))
    # A field that anything filters or joins on stays, even if that filter defeats pruning today.
    used = Design(tuple(f for f in study.design.merged if column_name(table, f.source_id) in named))
    if (
        not filtered
        or study.size_bytes / study.rewritten(used).partitions < 2 * MIN_PARTITION_BYTES
    ):
        return None

    weights, readings = Counter[int](), dict[int, list[Reading]]()
    for shape, scans in study.planned.items():
        for reading in scans:
            for field_id in reading.domains.keys() & {
                field.field_id for field in table.schema.fields
            }:
                weights[field_id] += round(monthly_bytes(shape, study.name))
                readings.setdefault(field_id, []).append(reading)
    candidates = {
        design: field_id
        for field_id, _ in weights.most_common(COLUMNS_TRIED)
        for design in _designs(study, used, readings[field_id][0], field_id)
    }
    outcome = study.best(design for design in candidates if _is_reasonable(study, design))
    if not outcome or outcome.monthly_bytes_saved < max(
        outcome.monthly_bytes_before * MIN_SHARE_SAVED, study.size_bytes
    ):
        return None
    field_id = candidates[outcome.design]
    return Mismatch(study, outcome, field_id, readings[field_id])


def _designs(study: Study, used: Design, reading: Reading, field_id: int) -> Iterator[Design]:
    table, domain = study.table, reading.domains[field_id]
    own = [field for field in used.merged if field.source_id == field_id]
    if own:
        coarser = {*own, *own[0].coarser(table)}
        is_finest = own[0].transform_name == "identity"
        finer = (f for f in periods_of(table, field_id) if f not in coarser and not is_finest)
        yield from (replace(used.swapped(own[0]), split=field) for field in finer)
        return
    # A column that follows the order of the files is pruned by their statistics already.
    if len(table.matching(study.files, {field_id: domain})) * 2 < len(study.files):
        return
    yield from (replace(used, split=field) for field in _fields(study, table, field_id))
    file_bytes = min(study.size_bytes / study.rewritten(used).partitions, GIB)
    group_bytes = min(int(file_bytes / ROW_GROUPS_WANTED) // MIB * MIB, ROW_GROUP_BYTES)
    yield replace(used, sort_id=field_id, row_group_bytes=max(group_bytes, MIN_ROW_GROUP_BYTES))


def _fields(study: Study, table: TableFiles, field_id: int) -> list[Field]:
    if periods := periods_of(table, field_id):
        return periods
    has_few_values = len(set(study.values(field_id).sample)) <= MAX_IDENTITY_VALUES
    return [Field(field_id, "identity")] * has_few_values + buckets_of(table, field_id)


def _is_reasonable(study: Study, design: Design) -> bool:
    partitions = study.rewritten(design).partitions
    most = max(MAX_PARTITIONS, study.size_bytes / GIB)
    limit = min(study.size_bytes / MIN_PARTITION_BYTES, most)
    return 0 < partitions <= limit or not design.split

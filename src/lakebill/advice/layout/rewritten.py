"""The files that a rewrite would leave, and what a scan would read of them.

Each partition becomes one file. Merging widens every column's range, so a scan that skips files
today by a column that merely follows the order of writing may skip none afterwards.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from math import ceil
from statistics import fmean
from typing import Any, NamedTuple

from pyiceberg.manifest import DataFile

from lakebill.advice.layout.design import Design, Field
from lakebill.advice.layout.values import Values
from lakebill.advice.layout.whole_scans import MEASURED_FILES
from lakebill.estimate.domains import Domain
from lakebill.estimate.physical import FOOTER_BYTES, Layout
from lakebill.estimate.reading import Reading
from lakebill.estimate.tables import TableFiles


class Fetched(NamedTuple):
    size_bytes: float
    requests: float


class Rewritten:
    def __init__(
        self,
        table: TableFiles,
        files: list[DataFile],
        design: Design,
        values: Callable[[int], Values],
    ) -> None:
        self.design, self._table, self._values = design, table, values
        self._groups: dict[tuple[Any, ...], list[DataFile]] = defaultdict(list)
        keys = [field.values_in(table, files) for field in design.merged]
        for file, *key in zip(files, *keys, strict=True):
            self._groups[tuple(key)].append(file)
        split = design.split
        self._shares = values(split.source_id).shares(split) if split else {None: 1.0}
        self.partitions = len(self._groups) * len(self._shares)
        self._ranges = cache(self._find_ranges)

    def fetched(self, reading: Reading, small_bytes: int) -> Fetched:
        groups, shares = self._groups_met(reading), self._shares_met(reading)
        leaves = self._leaves(reading)
        if not (groups and leaves):
            return Fetched(0, 0)
        layout = self._mean_file(
            [file for files in groups for file in files], fmean(shares) / len(groups)
        )
        opened = len(groups) * len(shares) * self._row_groups_met(reading, layout.row_groups)
        requests = 1 if layout.size_bytes <= small_bytes else 1 + len(leaves)  # at most
        size_bytes = layout.expected_bytes(leaves, small_bytes)
        return Fetched(opened * size_bytes, opened * layout.row_groups * requests)

    def _groups_met(self, reading: Reading) -> list[list[DataFile]]:
        keys = list(self._groups)
        for at, field in enumerate(self.design.merged):
            if domain := self._through(field, reading):
                keys = [key for key in keys if key[at] in domain]
        for field_id, domain in reading.domains.items():
            if not domain.allows_null:
                keys = [key for key in keys if domain.overlaps(*self._ranges(field_id)[key])]
        return [self._groups[key] for key in keys]

    def _shares_met(self, reading: Reading) -> Sequence[float]:
        domain = self.design.split and self._through(self.design.split, reading)
        met = [share for value, share in self._shares.items() if not domain or value in domain]
        return met or [1 / len(self._shares)]  # the sample may have missed its value

    def _row_groups_met(self, reading: Reading, row_groups: int) -> float:
        if (sort_id := self.design.sort_id) and sort_id in reading.domains:
            return self._values(sort_id).sorted_share(reading.domains[sort_id], row_groups)
        if not sort_id and self._table.sort_ids & reading.domains.keys():
            return max(fmean(reading.shares.values() or [1]), 1 / row_groups)
        return 1

    def _through(self, field: Field, reading: Reading) -> Domain | None:
        domain = reading.domains.get(field.source_id)
        kind = self._table.schema.find_type(field.source_id)
        return domain and domain.through(field.transform, kind)

    def _leaves(self, reading: Reading) -> set[int]:
        """A filter that whole partitions satisfy reads no column, until they are cut anew."""
        today, design = Design.of(self._table).merged, self.design
        unchanged = {field.source_id for field in design.partitioning if field in today}
        in_manifests = {f.source_id for f in design.partitioning if f.transform_name == "identity"}
        read = reading.scan.read_ids | (reading.scan.enforced_ids - unchanged)
        return self._table.leaves_of(read - in_manifests)

    def _mean_file(self, files: list[DataFile], share: float) -> Layout:
        """One that holds this share of these files' rows."""
        measured = files[:: ceil(len(files) / MEASURED_FILES)]
        sizes = Counter[int]()
        for file in measured:
            sizes.update(dict(file.column_sizes or {}))
        share *= sum(f.record_count for f in files) / (sum(f.record_count for f in measured) or 1)
        columns = {leaf: sizes[leaf] * share for leaf in self._table.leaves if leaf in sizes}
        unsized = sum(file.file_size_in_bytes for file in measured) - sizes.total()
        other = min(unsized / len(measured), FOOTER_BYTES) if sizes else unsized * share
        row_groups = ceil((sum(columns.values()) + other) / self.design.row_group_bytes)
        return Layout(columns, other, row_groups or 1)

    def _find_ranges(self, field_id: int) -> dict[tuple[Any, ...], tuple[Any, Any]]:
        ranges = {}
        for key, files in self._groups.items():
            lows, highs = zip(*(self._table.bounds(file, field_id) for file in files), strict=True)
            ranges[key] = (None, None) if None in lows + highs else (min(lows), max(highs))
        return ranges

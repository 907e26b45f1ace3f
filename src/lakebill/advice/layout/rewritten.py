"""The files that a rewrite would leave, and what a scan would read of them.

Each partition becomes one file. Merging widens every column's range, so a scan that skips files
today by a column that merely follows the order of writing may skip none afterwards.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from math import ceil
from statistics import fmean
from typing import Any, NamedTuple

from pyiceberg.manifest import DataFile

from lakebill.advice.layout.design import Design, Field
from lakebill.advice.layout.values import Values
from lakebill.advice.layout.whole_scans import MEASURED_FILES
from lakebill.estimate.domains import Domain
from lakebill.estimate.physical import Layout
from lakebill.estimate.reading import Reading
from lakebill.estimate.tables import TableFiles

_TYPICAL_SIZES = 8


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
        # Sizes matter one by one: a partition that falls under `small_bytes` is read whole.
        row = self._mean_row([file for files in groups for file in files])
        sizes = _typical([sum(file.record_count for file in files) for files in groups])
        size_bytes = requests = 0.0
        for (rows, group_count), (share, part_count) in product(sizes, _typical(shares)):
            layout = self._file(row, rows * share)
            opened = group_count * part_count * self._row_groups_met(reading, layout.row_groups)
            size_bytes += opened * layout.expected_bytes(leaves, small_bytes)
            each = 1 if layout.size_bytes <= small_bytes else 1 + len(leaves)  # at most
            requests += opened * layout.row_groups * each
        return Fetched(size_bytes, requests)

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

    def _mean_row(self, files: list[DataFile]) -> Layout:
        """With no footer, unless the files do not say how large their columns are."""
        measured = files[:: ceil(len(files) / MEASURED_FILES)]
        rows, sizes = sum(file.record_count for file in measured) or 1, Counter[int]()
        for file in measured:
            sizes.update(dict(file.column_sizes or {}))
        columns = {leaf: sizes[leaf] / rows for leaf in self._table.leaves if leaf in sizes}
        return Layout(
            columns, 0 if sizes else sum(f.file_size_in_bytes for f in measured) / rows, 1
        )

    def _file(self, row: Layout, rows: float) -> Layout:
        columns = {leaf: size * rows for leaf, size in row.column_bytes.items()}
        row_groups = ceil(row.size_bytes * rows / self.design.row_group_bytes) or 1
        return Layout(columns, row.other_bytes * rows, row_groups)

    def _find_ranges(self, field_id: int) -> dict[tuple[Any, ...], tuple[Any, Any]]:
        ranges = {}
        for key, files in self._groups.items():
            lows, highs = zip(*(self._table.bounds(file, field_id) for file in files), strict=True)
            ranges[key] = (None, None) if None in lows + highs else (min(lows), max(highs))
        return ranges


def _typical(sizes: Sequence[float]) -> list[tuple[float, int]]:
    """A few sizes that stand for them all, each with how many it stands for."""
    ordered, step = sorted(sizes), ceil(len(sizes) / _TYPICAL_SIZES)
    runs = (ordered[at : at + step] for at in range(0, len(ordered), step))
    return [(fmean(run), len(run)) for run in runs]

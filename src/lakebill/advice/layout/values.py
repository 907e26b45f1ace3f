"""How a column's values would fall into partitions or row groups, from bounds and a sample."""

from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import Any

from pyiceberg.manifest import DataFile

from lakebill.advice.layout.design import Field
from lakebill.estimate import samples
from lakebill.estimate.domains import Domain
from lakebill.estimate.tables import TableFiles

SAMPLE_FILES, ROWS_READ, ROWS_KEPT = 8, 500_000, 10_000
EVEN_PERIODS = 31  # a file's rows are taken to lie evenly over up to this many


class Values:
    def __init__(self, table: TableFiles, files: list[DataFile], field_id: int) -> None:
        self._table, self._files, self._field_id = table, files, field_id

    @cached_property
    def sample(self) -> list[Any]:
        """Empty if the files are not Parquet."""
        files, sampled = samples.spread(self._files, SAMPLE_FILES), list[Any]()
        for file in files:
            with samples.opened(self._table, file) as opened:
                rows, columns = opened.first_rows([self._field_id], ROWS_READ)
            if self._field_id in columns:
                # An odd step, so as not to keep time with values that repeat in even cycles.
                step = (rows * len(files) // ROWS_KEPT) | 1
                sampled += samples.comparable(columns[self._field_id][::step]).to_pylist()
        return sampled

    def shares(self, field: Field) -> dict[Any, float]:
        """Of the table's rows, by partition value."""
        apply = field.transform.transform(self._table.schema.find_type(self._field_id))
        is_time, rows, unplaced = field.is_time(self._table), dict[Any, float](), 0
        for file in self._files:
            bounds = self._table.bounds(file, self._field_id) if is_time else (None, None)
            low, high = apply(bounds[0]), apply(bounds[1])
            if low is None or high is None or high - low >= EVEN_PERIODS:
                unplaced += file.record_count
                continue
            for period in range(low, high + 1):
                rows[period] = rows.get(period, 0) + file.record_count / (high + 1 - low)
        for value, count in Counter(map(apply, self.sample if unplaced else ())).items():
            rows[value] = rows.get(value, 0) + unplaced * count / len(self.sample)
        total = sum(rows.values())
        return {value: count / total for value, count in rows.items() if count}

    def sorted_share(self, domain: Domain, row_groups: int) -> float:
        """Of a file sorted by the column, the row groups whose range would meet a domain."""
        if not (ordered := self._ordered):
            return 1
        cuts = (ordered[len(ordered) * at // row_groups] for at in range(1, row_groups))
        met = sum(domain.overlaps(*ends) for ends in pairwise([None, *cuts, None]))
        return 1 if domain.allows_null else max(met, 1) / row_groups

    @cached_property
    def _ordered(self) -> list[Any]:
        return sorted(value for value in self.sample if value is not None)

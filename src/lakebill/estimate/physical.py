"""The bytes that Trino's Parquet reader fetches from one file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import ceil
from typing import Self

from pyiceberg.manifest import DataFile, FileFormat

from lakebill.connections.trino import Trino, quote_literal
from lakebill.estimate.tables import TableFiles
from lakebill.units import KIB, MIB, parse_bytes

SMALL_FILE_BYTES = 3 * MIB  # parquet.small-file-threshold: a file up to this is read whole
FOOTER_BYTES = 48 * KIB  # read from the end of a larger file, in the hope that it holds the footer
MERGE_DISTANCE_BYTES = MIB  # parquet.max-merge-distance: a smaller gap is read, not skipped
BUFFER_BYTES = 8 * MIB  # parquet.max-buffer-size: no merged read is longer
DICTIONARY_BYTES = 2 * MIB  # the most that common writers allow a column's dictionary
ROW_GROUP_BYTES = 128 * MIB

_VALUE_BYTES = {"boolean": 1, "int": 4, "date": 4, "long": 8, "timestamp": 8, "timestamptz": 12}


def small_file_bytes(trino: Trino, catalog: str) -> int:
    """The catalog's own threshold, since operators do change it."""
    name = quote_literal(f"{catalog}.parquet_small_file_threshold")
    for _, size, *_ in trino.run(f"SHOW SESSION LIKE {name}").rows:
        return parse_bytes(size)
    return SMALL_FILE_BYTES


def row_groups(file: DataFile) -> int:
    return len(file.split_offsets or ()) or 1


def unopened_bytes(file: DataFile, table: TableFiles, field_ids: Collection[int]) -> int:
    """Trino counts the partition values that it repeats for each row, though it reads nothing."""
    row_bytes = 0
    for field_id, position in table.identity_positions[file.spec_id].items():
        if field_id in field_ids:
            value, kind = file.partition[position], str(table.schema.find_type(field_id))
            is_text = isinstance(value, str)
            row_bytes += 1 + (4 + len(value.encode()) if is_text else _VALUE_BYTES.get(kind, 16))
    return row_bytes * file.record_count


@dataclass(frozen=True)
class Layout:
    """One file's columns, in the order stored. Each row group is a split, which opens it anew."""

    column_bytes: dict[int, float]
    other_bytes: float  # the footer, indexes, and columns whose sizes the writer did not record
    row_groups: int
    is_parquet: bool = True

    @classmethod
    def of(cls, file: DataFile, table: TableFiles) -> Self:
        sizes = dict(file.column_sizes or {})
        order = dict.fromkeys([*table.leaves, *sizes])
        return cls(
            {leaf: sizes[leaf] for leaf in order if leaf in sizes},
            max(file.file_size_in_bytes - sum(sizes.values()), 0),
            row_groups(file),
            file.file_format == FileFormat.PARQUET,
        )

    @property
    def size_bytes(self) -> float:
        return sum(self.column_bytes.values()) + self.other_bytes

    def grown(self, scale: float, factors: Mapping[int, float]) -> "Layout":
        """With `scale` times the rows. A column not in `factors` grows in step with them."""
        if scale == 1 and not factors:
            return self
        columns = {
            leaf: size * factors.get(leaf, scale) for leaf, size in self.column_bytes.items()
        }
        other = min(self.other_bytes, FOOTER_BYTES) + scale * max(
            self.other_bytes - FOOTER_BYTES, 0
        )
        group_bytes = self.size_bytes / self.row_groups if self.row_groups > 1 else ROW_GROUP_BYTES
        groups = ceil((sum(columns.values()) + other) / group_bytes)
        return Layout(columns, other, groups, self.is_parquet)

    def expected_bytes(self, leaves: Collection[int], small_bytes: int) -> float:
        """With no row group ruled out. Trino counts no bytes for one that is."""
        if not self.is_parquet:
            return self.size_bytes
        if self.size_bytes <= small_bytes:
            return self.size_bytes * self.row_groups
        read = gap = run = 0.0
        for leaf, total in self.column_bytes.items():
            size = total / self.row_groups
            if leaf not in leaves:
                gap += size
                continue
            is_merged = run and gap <= MERGE_DISTANCE_BYTES and run + gap + size <= BUFFER_BYTES
            read += gap + size if is_merged else size
            run, gap = run + gap + size if is_merged else size, 0
        unsized = 0 if all(leaf in self.column_bytes for leaf in leaves) else self.other_bytes
        return self.row_groups * (FOOTER_BYTES + read) + unsized

    def most_bytes(
        self, leaves: Collection[int], filtered: Collection[int], small_bytes: int
    ) -> float:
        """However the columns are spread over the row groups, and with none of those skipped."""
        if not self.is_parquet or self.size_bytes <= small_bytes:
            return self.expected_bytes(leaves, small_bytes)
        read = gap = 0.0
        for leaf, size in self.column_bytes.items():
            if leaf not in leaves:
                gap += size
                continue
            is_skipped = not read or (self.row_groups == 1 and gap > MERGE_DISTANCE_BYTES)
            read += size + (0 if is_skipped else min(gap, self.row_groups * MERGE_DISTANCE_BYTES))
            gap = 0
        # A filtered column's dictionary is read once more, to see if the row group can be skipped.
        dictionaries = sum(
            min(self.column_bytes.get(leaf, 0), self.row_groups * DICTIONARY_BYTES)
            for leaf in filtered
        )
        return read + dictionaries + self.row_groups * (FOOTER_BYTES + self.other_bytes)

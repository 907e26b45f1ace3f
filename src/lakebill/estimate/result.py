"""An estimate. Every figure in it is modelled, and None is unknown."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from lakebill.units import format_bytes


@dataclass(frozen=True)
class Bytes:
    expected_bytes: int | None
    upper_bound_bytes: int | None


UNKNOWN = Bytes(None, None)


@dataclass(frozen=True)
class TableEstimate:
    """Of all a statement's scans of one table."""

    table: str
    physical: Bytes = UNKNOWN
    logical: Bytes = UNKNOWN
    naive_bytes: int | None = None  # today's expected physical bytes, times the scale
    columns: list[str] = field(default_factory=list)
    files: int | None = None  # expected to be opened, by any scan
    decided_at_run_time: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Estimate:
    statement_type: str
    scale: float
    tables: list[TableEstimate]

    @property
    def physical(self) -> Bytes:
        return _summed([table.physical for table in self.tables])

    @property
    def logical(self) -> Bytes:
        return _summed([table.logical for table in self.tables])

    @property
    def naive_bytes(self) -> int | None:
        return _total(table.naive_bytes for table in self.tables)

    @property
    def decided_at_run_time(self) -> bool:
        return any(table.decided_at_run_time for table in self.tables)

    def refusal(self, max_bytes: int) -> str | None:
        """Why Trino might read more. The bound decides, since what run time saves is not sure."""
        most_bytes, cap = self.physical.upper_bound_bytes, format_bytes(max_bytes)
        if most_bytes is None:
            unknown = (t.table for t in self.tables if t.physical.upper_bound_bytes is None)
            return f"the bytes of {', '.join(unknown)} are unknown, so they may be over {cap}."
        if most_bytes <= max_bytes:
            return None
        largest = max(self.tables, key=lambda table: table.physical.upper_bound_bytes or 0)
        return (
            f"it could read {format_bytes(most_bytes)}, which is over {cap}. "
            f"Read fewer partitions or columns of {largest.table}."
        )


def _summed(parts: list[Bytes]) -> Bytes:
    return Bytes(
        _total(part.expected_bytes for part in parts),
        _total(part.upper_bound_bytes for part in parts),
    )


def _total(parts: Iterable[int | None]) -> int | None:
    sizes = list(parts)
    return None if None in sizes else sum(filter(None, sizes))

"""The column-usage map: each column of a table, with who reads it and how."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from lakebill.advice.estate import Estate
from lakebill.advice.usage.readers import Reader, Readers
from lakebill.advice.usage.relations import EVERY
from lakebill.errors import LakebillError

Status = Literal["read", "referenced", "unread"]


@dataclass(frozen=True)
class ColumnReader:
    name: str
    queries: int  # 0 for one that only refers to the column


@dataclass(frozen=True)
class ColumnUsage:
    name: str
    status: Status
    read_queries: int
    filter_queries: int
    join_queries: int
    stored_bytes: int | None
    readers: list[ColumnReader]


@dataclass(frozen=True)
class TableUsage:
    name: str
    queries: int
    scanned_bytes: int | None
    lists_every_column: bool  # False if only the columns that something names are known
    columns: list[ColumnUsage]


@dataclass(frozen=True)
class ColumnMap:
    days: int
    basis: str  # measured, or simulated
    tables: list[TableUsage]
    tables_left_out: int


def column_map(estate: Estate, table: str | None = None, limit: int | None = None) -> ColumnMap:
    """Of the tables whose names end in `table`, or of all, the most read first."""
    scanned = dict(
        estate.db.sql(
            "SELECT table_name, sum(scanned_bytes) FROM work_scans GROUP BY ALL"
        ).fetchall()
    )
    known = sorted(
        filter(_holds_data, _table_names(estate)), key=lambda n: (-(scanned.get(n) or 0), n)
    )
    names = _matching(table, known) if table else known
    tables = [_table_usage(estate, name, scanned.get(name)) for name in names[:limit]]
    workload = estate.workload
    return ColumnMap(workload.days, workload.basis.lower(), tables, len(names) - len(tables))


def _table_names(estate: Estate) -> set[str]:
    """Athena's history lists no tables, so there they are taken from the SQL."""
    names = estate.shared(Readers).names
    unlisted = (shape for shape in estate.shapes if not shape.reads and shape.scanned_bytes)
    built = (table for table, shapes in estate.writers.items() if any(s.reads for s in shapes))
    tables = {*estate.readers, *built}
    for relation in filter(None, map(names.of_shape, unlisted)):
        with suppress(RecursionError):
            tables |= relation.uses().tables
    return tables


def _holds_data(table: str) -> bool:
    """BigQuery keeps each result in a table of its own, in a dataset whose name starts with _."""
    is_metadata = table.startswith("system.") or "information_schema." in table or "$" in table
    return not is_metadata and ".anon" not in table.partition("._")[2]


def _matching(wanted: str, known: list[str]) -> list[str]:
    ending = wanted.lower().replace('"', "").replace("`", "").strip()
    if found := [name for name in known if f".{name}".endswith(f".{ending}")]:
        return found
    by_last = {name.rpartition(".")[2]: name for name in reversed(known)}
    close = get_close_matches(ending.rpartition(".")[2], by_last, 1)
    remedy = f"Did you mean {by_last[close[0]]}?" if close else "`lakebill columns` lists them."
    raise LakebillError(f"No recorded query reads or writes a table {wanted!r}. {remedy}")


def _table_usage(estate: Estate, table: str, scanned_bytes: int | None) -> TableUsage:
    usage = estate.shared(Readers)
    readers, listed = usage.of(table), usage.names.columns_of(table)
    read = {name for reader in readers for name in reader.read if name[:1] not in (EVERY, "$")}
    sizes = _stored_bytes(estate, table)

    def column(name: str) -> ColumnUsage:
        def queries(reader: Reader, columns: set[str]) -> int:
            return reader.queries if columns & {name, EVERY} else 0

        by_reader = Counter[str]()
        for reader in readers:
            if reader.needed & {name, EVERY}:
                by_reader[estate.shown(reader.subject)] += queries(reader, reader.read)
        return ColumnUsage(
            name,
            "read" if by_reader.total() else "referenced" if by_reader else "unread",
            by_reader.total(),
            sum(queries(reader, reader.filtered) for reader in readers),
            sum(queries(reader, reader.joined) for reader in readers),
            sizes.get(name),
            [ColumnReader(*pair) for pair in by_reader.most_common()],
        )

    queries = sum(reader.queries for reader in readers)
    columns = list(map(column, listed or sorted(read)))
    return TableUsage(table, queries, scanned_bytes, listed is not None, columns)


def _stored_bytes(estate: Estate, table: str) -> dict[str, int]:
    """Only of columns whose size every file records."""
    if not (files := estate.table(table) if estate.has("catalogs") else None):
        return {}
    recorded = [dict(file.column_sizes or {}) for file in files.in_partitions({})]
    leaves = {
        field.name.lower(): files.leaves_of([field.field_id]) for field in files.schema.fields
    }
    return {
        name: sum(sizes.get(leaf, 0) for sizes in recorded for leaf in ids)
        for name, ids in leaves.items()
        if all(recorded) and any(ids & sizes.keys() for sizes in recorded)
    }

"""Splitting new rows into draft files by day, in folders named day=2026-10-04."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import duckdb

from lakebill.ledger.parquet import WRITE_OPTIONS, literal
from lakebill.ledger.tables import Table

_DAYS_AT_ONCE = 2


def by_sorting(db: duckdb.DuckDBPyConnection, table: Table, rows: str, folder: Path) -> int:
    """One pass over rows in any order. Returns how many there were."""
    [(count,)] = db.execute(f"""
        COPY (SELECT {table.typed_columns}, {table.dated_by}::DATE AS day FROM ({rows}))
        TO {literal(folder)} ({WRITE_OPTIONS}, PARTITION_BY (day))""").fetchall()
    return int(count)


def by_seeking(
    db: duckdb.DuckDBPyConnection, table: Table, rows: str, folder: Path, days: Iterable[date]
) -> int:
    """A pass for each day, which is half the work if a day's rows lie together."""

    def draft(day: date) -> int:
        path = folder / f"day={day}" / "rows.parquet"
        path.parent.mkdir(parents=True)
        copy = f"""
            COPY (
                SELECT {table.typed_columns} FROM ({rows})
                WHERE {table.dated_by} >= DATE '{day}' AND {table.dated_by} < DATE '{day}' + 1
            ) TO {literal(path)} ({WRITE_OPTIONS})"""
        with db.cursor() as cursor:
            [(count,)] = cursor.execute(copy).fetchall()
        if not count:
            path.unlink()
        return int(count)

    with ThreadPoolExecutor(_DAYS_AT_ONCE) as pool:
        return sum(pool.map(draft, days))


def found_in(folder: Path) -> Iterator[tuple[date, Path]]:
    for draft in sorted(folder.glob("day=*/*.parquet")):
        yield date.fromisoformat(draft.parent.name.removeprefix("day=")), draft

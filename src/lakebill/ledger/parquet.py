"""The ledger's Parquet files, as DuckDB reads and writes them."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

import duckdb

from lakebill.errors import LakebillError
from lakebill.ledger.tables import Table

# Row groups are capped in bytes too, so that long SQL texts cannot exhaust memory.
WRITE_OPTIONS = """
    FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE_BYTES '32MB',
    PARQUET_VERSION v2, DICTIONARY_SIZE_LIMIT 2048, WRITE_BLOOM_FILTER false"""

_MAGIC = b"PAR1"


def select(table: Table, paths: Iterable[Path], columns: str = "*") -> str:
    """SQL for the rows of these files. `columns` may also name `filename`."""
    patterns = ", ".join(pattern(whole(path)) for path in paths)
    if not patterns:
        return table.no_rows
    schema = ", ".join(
        f"'{name}': {{name: '{name}', type: '{kind}', default_value: NULL}}"
        for name, kind in table.columns.items()
    )
    return (
        f"SELECT {columns} FROM read_parquet([{patterns}], "
        f"schema = MAP {{{schema}}}, hive_partitioning = false)"
    )


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def pattern(path: Path) -> str:
    """DuckDB takes every path that it reads for a glob."""
    return literal(glob.escape(str(path.absolute())))


def damaged(path: Path) -> LakebillError:
    return LakebillError(
        f"The ledger's file {path} is damaged. Restore it from a copy, or move it out of the "
        "ledger and import that day again."
    )


def is_readable(db: duckdb.DuckDBPyConnection, rows: str) -> bool:
    try:
        db.execute(f"SELECT max(hash(*COLUMNS(*))) FROM ({rows})").fetchall()
    except (duckdb.Error, UnicodeDecodeError):
        return False
    return True


def is_whole(path: Path) -> bool:
    with path.open("rb", buffering=0) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - len(_MAGIC)))
        return file.read() == _MAGIC


def whole(path: Path) -> Path:
    """Catch a file that a copy cut short now, and not in the middle of a report."""
    if not is_whole(path):
        raise damaged(path)
    return path

"""Merging rows into the ledger.

Each change is one file renamed into place, and no key is ever in two files. So a writer can
die at any moment, readers need no lock and no deduplication, and a rerun adds what is missing.
"""

import shutil
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import duckdb

from lakebill.files import sync
from lakebill.ledger import drafts, layout, parquet
from lakebill.ledger.tables import TABLES, Table
from lakebill.units import MIB

# A day's last file is rewritten with new rows up to this size, and then another is begun.
FULL_PART_BYTES = 2 * MIB
# Rows count as lying together if they stay within one day for this long, on average.
LONG_STRETCH_ROWS = 5_000


@dataclass(frozen=True)
class Merged:
    added: int
    duplicates: int


@dataclass(frozen=True)
class _Survey:
    """What one pass over the incoming rows tells."""

    days: list[date]
    may_repeat: bool
    days_lie_together: bool


class Writer:
    """Get one from `Ledger.writing`, which holds the lock for it."""

    def __init__(self, folder: Path, work_dir: Path, db: duckdb.DuckDBPyConnection) -> None:
        self.db = db
        self._folder = folder.absolute()
        self._work_dir = work_dir

    def merge_relation(self, name: str, rows: duckdb.DuckDBPyRelation) -> Merged:
        rows.create_view("merge_source")
        self._rows(f"""
            CREATE OR REPLACE TABLE merge_staged AS {TABLES[name].no_rows};
            INSERT INTO merge_staged BY NAME FROM merge_source""")
        merged = self.merge(name, "merge_staged")
        self._rows("DROP TABLE merge_staged")
        return merged

    def merge(self, name: str, incoming: str, **details: str) -> Merged:
        """Add the rows whose key is new. A stored row keeps its values, and gains those it lacked.

        `incoming` names a table or view, not a temporary one, that has all the columns. `details`
        names the same for other tables whose rows belong to these, and share their times. They go
        in first, so that a row is never there without them.
        """
        table = TABLES[name]
        [(count, key_hashes, stretches, days)] = self._rows(f"""
            SELECT count(*), count(DISTINCT key_hash),
                count(*) FILTER (day IS DISTINCT FROM previous), list(DISTINCT day)
            FROM (
                SELECT hash({", ".join(table.key)}) AS key_hash,
                    {table.dated_by}::DATE AS day, lag(day) OVER () AS previous
                FROM {incoming}
            )""")
        if not count:
            return Merged(0, 0)
        if None in days:
            raise ValueError(f"Every row of {name} needs its {table.dated_by}")
        survey = _Survey(days, key_hashes < count, count >= LONG_STRETCH_ROWS * stretches)
        for detail_name, detail_rows in details.items():
            self._add(TABLES[detail_name], detail_rows, survey)
        added = self._add(table, incoming, survey)
        return Merged(added, count - added)

    def stored(self, name: str, days: Collection[date]) -> str:
        """SQL for a table's rows on and next to these days."""
        return parquet.select(TABLES[name], self._around(TABLES[name], days))

    def remove(self, name: str, keys: str, days: Collection[date]) -> None:
        """Remove the rows, on or next to these days, whose key is in the table `keys`."""
        table = TABLES[name]
        for path in self._holding(table, f"FROM {keys}", days):
            rows = parquet.select(table, [path])
            self._rewrite(path, f"FROM ({rows}) old ANTI JOIN {keys} new ON {_same_key(table)}")

    def _add(self, table: Table, incoming: str, survey: _Survey) -> int:
        fresh, folder = self._without_duplicates(table, incoming, survey), self._work_dir / "days"
        if fresh is None and survey.days_lie_together:
            added = drafts.by_seeking(self.db, table, f"FROM {incoming}", folder, survey.days)
        else:
            added = drafts.by_sorting(self.db, table, fresh or f"FROM {incoming}", folder)
        self._publish(table, folder)
        if fresh:
            paths = self._holding(table, "FROM known UNION FROM repeated", survey.days)
            self._fill_in(table, incoming, paths)
        return added

    def _without_duplicates(self, table: Table, incoming: str, survey: _Survey) -> str | None:
        """SQL for one row of each new key, or None if that is every row.

        Leaves the keys that are stored in `known`, and those that come twice in `repeated`.
        """
        key, same = ", ".join(table.key), _same_key(table)
        [(repeated,)] = self._rows(f"""
            CREATE OR REPLACE TEMP TABLE repeated AS
            SELECT {key} FROM {incoming} WHERE {survey.may_repeat}
            GROUP BY ALL HAVING count(*) > 1""")
        [(known,)] = self._rows(f"""
            CREATE OR REPLACE TEMP TABLE known AS
            SELECT {key} FROM ({self.stored(table.name, survey.days)}) old
            SEMI JOIN {incoming} new ON {same}""")
        unknown = f"FROM {incoming} new ANTI JOIN known old ON {same}"
        if not repeated:
            return unknown if known else None
        return f"""
            FROM ({unknown}) new ANTI JOIN repeated old ON {same} UNION ALL
            FROM ({unknown}) new SEMI JOIN repeated old ON {same}
            QUALIFY row_number() OVER (PARTITION BY {key}) = 1"""

    def _publish(self, table: Table, folder: Path) -> None:
        table_dir = self._folder / table.name
        table_dir.mkdir(exist_ok=True)
        days = layout.parts_by_day(table_dir)
        for day, draft in drafts.found_in(folder):
            parts = days.setdefault(day, [])
            if parts and max(parts[-1].stat().st_size, draft.stat().st_size) < FULL_PART_BYTES:
                self._rewrite(parts[-1], parquet.select(table, [parts[-1], draft]))
            else:
                parts.append(layout.next_part(table_dir, day, parts))
                sync(draft)
                draft.rename(parts[-1])
        sync(table_dir)
        sync(self._folder)
        shutil.rmtree(folder, ignore_errors=True)

    def _fill_in(self, table: Table, incoming: str, paths: list[Path]) -> None:
        """Give the rows of these files the values that they lack and an incoming row has."""
        key = ", ".join(table.key)
        nulls = " + ".join(
            f'("{name}" IS NULL)::BIGINT * {2**bit}' for bit, name in enumerate(table.columns)
        )
        offered = f"(SELECT *, {nulls} AS nulls FROM {incoming}) new"
        gains = f"{_same_key(table)} AND old.nulls & ~new.nulls <> 0"
        filled = ", ".join(
            f'coalesce(old."{name}", new."{name}") AS "{name}"' for name in table.columns
        )
        # A pass takes one incoming row for each key, and another may offer yet more.
        while paths:
            lacking = parquet.select(table, paths, f"{key}, filename, {nulls} AS nulls")
            paths = self._paths(f"FROM ({lacking}) old JOIN {offered} ON {gains}")
            for path in paths:
                lacking = parquet.select(table, [path], f"{key}, {nulls} AS nulls")
                offers = f"""
                    FROM {offered} SEMI JOIN ({lacking}) old ON {gains}
                    QUALIFY row_number() OVER (PARTITION BY {key}) = 1"""
                rows = f"""
                    SELECT {filled} FROM ({parquet.select(table, [path])}) old
                    LEFT JOIN ({offers}) new ON {_same_key(table)}"""
                self._rewrite(path, rows)

    def _holding(self, table: Table, keys: str, days: Collection[date]) -> list[Path]:
        if not (paths := self._around(table, days)):
            return []
        stored = parquet.select(table, paths, "*, filename")
        return self._paths(f"FROM ({stored}) old SEMI JOIN ({keys}) new ON {_same_key(table)}")

    def _paths(self, rows: str) -> list[Path]:
        return [Path(name) for (name,) in self._rows(f"SELECT DISTINCT filename FROM ({rows})")]

    def _around(self, table: Table, days: Collection[date]) -> list[Path]:
        """Two records of one query can disagree about its time, and so fall astride midnight."""
        near = {day + timedelta(days=shift) for day in days for shift in (-1, 0, 1)}
        stored = layout.parts_by_day(self._folder / table.name)
        return [path for day in stored if day in near for path in stored[day]]

    def _rewrite(self, path: Path, rows: str) -> None:
        draft = self._work_dir / path.name
        self._rows(f"COPY ({rows}) TO {parquet.literal(draft)} ({parquet.WRITE_OPTIONS})")
        sync(draft)
        draft.replace(path)
        sync(path.parent)

    def _rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.db.execute(sql).fetchall()


def _same_key(table: Table) -> str:
    return " AND ".join(f'old."{name}" IS NOT DISTINCT FROM new."{name}"' for name in table.key)

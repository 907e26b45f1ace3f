"""Opening a ledger, to read it or to write to it."""

import errno
import os
import shutil
import uuid
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import duckdb

from lakebill import duck
from lakebill.errors import LakebillError
from lakebill.files import private_folder
from lakebill.ledger import disk, layout, parquet
from lakebill.ledger.selection import Selection
from lakebill.ledger.tables import TABLES
from lakebill.ledger.writer import FULL_PART_BYTES, Merged, Writer
from lakebill.terminal import progress
from lakebill.units import utc_now

# A writer spills to disk past this much memory. Its threads are capped to fit within it.
WRITER_MEMORY = "1GiB"
WRITER_THREADS = 4
_QUIET_WAIT_SECONDS = 3
_DISK_ERRORS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EIO}


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def cache_dir(self) -> Path:
        """For whatever can be rebuilt from the tables."""
        return self.folder / layout.CACHE_DIR

    def connect(self, selection: Selection | None = None) -> duckdb.DuckDBPyConnection:
        """A DuckDB session with a view for each table. A selection narrows `queries`.

        Keep it for as long as you use its cursors.
        """
        db = self.session()
        for name in TABLES:
            chosen = selection if name == "queries" else None
            rows = _select(db, name, self.files(name, chosen))
            db.execute(f"CREATE VIEW {name} AS FROM ({rows}) WHERE {self.condition(chosen)}")
        return db

    def session(self, spill_dir: Path | None = None) -> duckdb.DuckDBPyConnection:
        """A DuckDB session with no views, for use with `read`."""
        spill_dir = spill_dir or private_folder() / uuid.uuid4().hex  # a spill can hold SQL text
        db = duck.connect(
            enable_external_file_cache=False,  # files are replaced under the same name
            temp_directory=str(spill_dir.absolute()),
        )
        db.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
        return db

    def days(self, name: str) -> dict[date, list[Path]]:
        """A table's files by day. A file changes only by being replaced whole."""
        layout.check_format(self.folder)
        return layout.parts_by_day(self.folder / name)

    def files(self, name: str, selection: Selection | None = None) -> list[Path]:
        """A table's files, less those of days outside the selection."""
        first = selection.since.date() if selection and selection.since else date.min
        last = selection.until.date() if selection and selection.until else date.max
        days = self.days(name)
        return [path for day in days if first <= day <= last for path in days[day]]

    def read(
        self, db: duckdb.DuckDBPyConnection, name: str, paths: Iterable[Path]
    ) -> duckdb.DuckDBPyRelation:
        return db.sql(_select(db, name, paths))

    def condition(self, selection: Selection | None) -> str:
        """SQL that is true of the selected queries."""
        conditions = ["true"]
        if selection and selection.since:
            conditions.append(f"created_at >= TIMESTAMP '{selection.since}'")
        if selection and selection.until:
            conditions.append(f"created_at < TIMESTAMP '{selection.until}'")
        if selection and selection.run:
            run_id = self.run_id(selection.run)
            if run_id is None:
                raise LakebillError(f"The ledger in {self.folder} has no run {selection.run!r}.")
            conditions.append(f"run_id = {parquet.literal(run_id)}")
        return " AND ".join(conditions)

    def verify(self) -> None:
        """Read every file, and name the first that is damaged. For when DuckDB has failed."""
        with self.session() as db:
            for name, table in TABLES.items():
                for path in self.files(name):
                    if not parquet.is_readable(db, parquet.select(table, [path])):
                        raise parquet.damaged(path)
            for path in self.cache_dir.rglob("*.parquet"):
                if not parquet.is_readable(db, f"FROM read_parquet({parquet.pattern(path)})"):
                    shutil.rmtree(self.cache_dir)
                    raise LakebillError(
                        f"The cache in {self.cache_dir} was damaged, and is now removed. No "
                        "measurement is lost. Run this again."
                    )

    def run_id(self, run: str) -> str | None:
        """The id of the run with this id, or of the latest one with this name."""
        with self.session() as db:
            runs = _select(db, "runs", self.files("runs"))
            [(run_id,)] = db.sql(f"""
                SELECT arg_max(run_id, (run_id = {parquet.literal(run)}, started_at))
                FROM ({runs}) WHERE {parquet.literal(run)} IN (run_id, name)""").fetchall()
        return None if run_id is None else str(run_id)

    def add(self, name: str, rows: Iterable[Mapping[str, Any]]) -> Merged:
        """Merge rows from Python. A column left out is null."""
        import pyarrow

        table, rows = TABLES[name], list(rows)
        if unknown := {column for row in rows for column in row} - table.columns.keys():
            raise ValueError(f"The table {name} has no column {min(unknown)}")
        if not rows:
            return Merged(0, 0)
        with self.writing() as writer:
            schema = writer.db.sql(table.no_rows).to_arrow_table().schema
            writer.db.register(
                "added", pyarrow.Table.from_pylist(rows, schema).__arrow_c_stream__()
            )
            return writer.merge_relation(name, writer.db.table("added"))

    def merge(
        self, name: str, db: duckdb.DuckDBPyConnection, rows: duckdb.DuckDBPyRelation
    ) -> Merged:
        """Merge a relation of the session `db`. A column left out is null."""
        with self._locked() as work_dir:
            return Writer(self.folder, work_dir, db).merge_relation(name, rows)

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """Be the ledger's only writer, with a session of bounded memory. Readers carry on."""
        with self._locked() as work_dir, self.session(work_dir / "spill") as db:
            db.execute(f"""
                SET memory_limit = '{WRITER_MEMORY}';
                SET threads = least(current_setting('threads'), {WRITER_THREADS});
                SET preserve_insertion_order = false""")
            yield Writer(self.folder, work_dir, db)

    @contextmanager
    def _locked(self) -> Iterator[Path]:
        """Hold the lock, and yield a folder for drafts. The lock dies with its process."""
        from filelock import FileLock, Timeout

        layout.check_format(self.folder)
        lock = FileLock(self.folder / layout.LOCK_FILE)
        work_dir = self.folder.absolute() / layout.WORK_DIR
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=_QUIET_WAIT_SECONDS, poll_interval=0.01)
            except Timeout:
                progress(f"Waiting for another lakebill to finish writing to {self.folder}.")
                lock.acquire()
            try:
                layout.mark_format(self.folder)
                shutil.rmtree(work_dir, ignore_errors=True)  # a killed writer's
                work_dir.mkdir()
                yield work_dir
            finally:
                shutil.rmtree(work_dir, ignore_errors=True)
                lock.release()
        except OSError as error:
            if error.errno in _DISK_ERRORS:
                raise self._cannot_write(error) from error
            raise
        except duckdb.Error as error:
            self.verify()
            if isinstance(error, duckdb.IOException | duckdb.OutOfMemoryException):
                raise self._cannot_write(error) from error
            raise

    def _cannot_write(self, error: OSError | duckdb.Error) -> LakebillError:
        return LakebillError(
            f"Cannot write to the ledger in {self.folder}: {disk.cause(error)}. "
            "What it held is safe. Check its disk's space and permissions, and run this again."
        )


def _select(db: duckdb.DuckDBPyConnection, name: str, paths: Iterable[Path]) -> str:
    return parquet.select(TABLES[name], (_held(db, path) for path in paths))


def _held(db: duckdb.DuckDBPyConnection, path: Path) -> Path:
    """Keep open a file that recording may replace at any moment, and name its descriptor.

    DuckDB opens a file once for its footer and again for its rows, and must find the same one.
    """
    is_recent = layout.day_of(path) >= utc_now().date() - timedelta(days=1)
    if not is_recent or path.stat().st_size >= FULL_PART_BYTES:
        return path
    descriptor = os.open(parquet.whole(path), os.O_RDONLY)
    weakref.finalize(db, os.close, descriptor)
    return Path(f"/dev/fd/{descriptor}")

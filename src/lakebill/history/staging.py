"""The import's work in DuckDB: documents in, checked rows staged, and the ledger merged."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import groupby
from string import Template
from typing import Any

import pyarrow

from lakebill.files import sql_beside
from lakebill.history import batches
from lakebill.history.batches import Batch
from lakebill.history.outcome import SCRIPT_PARENT, UNFINISHED, Imported
from lakebill.ledger import Writer
from lakebill.ledger.tables import QUERIES
from lakebill.sqltext import secrets

RUN_TAG = "lakebill_run"


class Staging:
    def __init__(self, writer: Writer, outcome: Imported) -> None:
        self._writer, self._db, self._outcome = writer, writer.db, outcome
        self._sources = set[str]()
        secrets.create_macros(self._db)
        self._db.execute(sql_beside(__file__, "formats/values"))
        self._run("staged", no_queries=QUERIES.no_rows)

    def add(self, incoming: Iterable[Batch]) -> None:
        for kind, of_kind in groupby(incoming, key=lambda batch: batch.format):
            if kind.source not in self._sources:
                self._sources.add(kind.source)
                self._db.execute(kind.macros_sql)
            failures: list[BaseException] = []
            stream = pyarrow.RecordBatchReader.from_batches(
                batches.SCHEMA, _rows(of_kind, failures)
            )
            self._db.register("documents", stream.__arrow_c_stream__())
            self._run(
                "stage",
                record=kind.record_sql,
                mapping=kind.sql,
                source=kind.source,
                run_tag=RUN_TAG,
            )
            if failures:
                raise failures[0]

    def take_faulty(self, columns: str) -> Iterator[Any]:
        """Remove the rows that have a problem, and give their file, line, column and `columns`."""
        if not self._db.execute("FROM staged WHERE problem IS NOT NULL LIMIT 1").fetchall():
            return iter(())
        self._db.execute(f"""
            CREATE OR REPLACE TABLE faulty AS
            SELECT file, line, "column", {columns} FROM staged WHERE problem IS NOT NULL;
            DELETE FROM staged WHERE problem IS NOT NULL""")
        return iter(self._db.cursor().execute("FROM faulty ORDER BY file, line").fetchone, None)

    def merge(self) -> timedelta:
        """Move the staged rows to the ledger. Returns their overlap in time with earlier ones."""
        unfinished = self._db.execute("DELETE FROM staged WHERE state = 'unfinished'").fetchall()
        self._skip(UNFINISHED, unfinished)
        if "bigquery" in self._sources:
            self._count_scripts_once()
        merged = self._writer.merge("queries", "staged", scans="staged_scans")
        [(first_at, last_at, unmetered, whole_scripts)] = self._db.execute("""
            SELECT min(created_at), max(created_at), count(*) - count(scanned_bytes),
                count(*) FILTER (statement_type = 'script')
            FROM staged""").fetchall()
        self._outcome.imported += merged.added
        self._outcome.duplicates += merged.duplicates
        self._outcome.unmetered += unmetered
        self._outcome.whole_scripts += whole_scripts
        self._db.execute("CREATE OR REPLACE TABLE staged AS FROM staged LIMIT 0")
        return self._outcome.cover(first_at, last_at)

    def _count_scripts_once(self) -> None:
        found = self._db.execute("SELECT DISTINCT created_at::DATE FROM staged").fetchall()
        days: list[date] = [day for (day,) in found]
        stored, stored_scans = (self._writer.stored(name, days) for name in ("queries", "scans"))
        parents = self._run("scripts", stored=stored, stored_scans=stored_scans)
        self._skip(SCRIPT_PARENT, parents)
        self._writer.merge("queries", "linked")
        self._writer.remove("queries", "parents", days)
        self._writer.remove("scans", "parent_scans", days)
        [(missing_bytes,)] = self._db.execute("SELECT sum(missing_bytes) FROM parents").fetchall()
        self._outcome.missing_script_bytes += missing_bytes or 0

    def _skip(self, reason: str, deleted: list[tuple[int]]) -> None:
        self._outcome.skipped += Counter({reason: deleted[0][0]})

    def _run(self, name: str, **parts: str) -> list[Any]:
        return self._db.execute(Template(sql_beside(__file__, name)).substitute(parts)).fetchall()


def _rows(
    incoming: Iterable[Batch], failures: list[BaseException]
) -> Iterator[pyarrow.RecordBatch]:
    """DuckDB pulls this from its own threads, and would pass on only an exception's text."""
    try:
        for batch in incoming:
            yield batch.rows
    except (Exception, KeyboardInterrupt) as failure:
        failures.append(failure)

"""Running the logical meter over recorded Trino queries, for BigQuery's plan to price them."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import duckdb

from lakebill.connections.trino import QueryFailedError
from lakebill.estimate.dry_run import Estimator
from lakebill.files import sql_beside
from lakebill.ledger import Ledger, Selection
from lakebill.settings import Settings
from lakebill.sqltext.statement import BadStatementError, parse_statement
from lakebill.terminal import progress

# A model whose physical bytes are further than this from the measured ones is of other data.
TOLERANCE = 1.25
_SAVED_EVERY = 100


@dataclass(frozen=True)
class Metered:
    queries: int
    scanned_bytes: int  # measured
    logical_bytes: int  # modelled
    left: dict[str, int]  # the queries whose logical bytes are still unknown, by reason


class _LeftError(Exception):
    pass


def meter_recorded(
    settings: Settings, selection: Selection | None = None, max_statements: int = 1_000
) -> Metered:
    """Fill in `logical_bytes`, for the statements that read the most first."""
    ledger, estimator = Ledger(settings.ledger_dir), Estimator(settings)
    db = ledger.connect(selection)
    db.execute(sql_beside(__file__, "recorded"))
    [(waiting,)] = db.sql("SELECT count(*) FROM waiting").fetchall()
    statements = db.sql("FROM statements ORDER BY statement_id LIMIT $1", params=[max_statements])
    rows, left = statements.fetchall(), Counter[str]()

    for first in range(0, len(rows), _SAVED_EVERY):
        if len(rows) > _SAVED_EVERY:
            progress(f"Planning statements {first + 1:,} onwards, of {len(rows):,}.")
        for statement_id, queries, *recorded in rows[first : first + _SAVED_EVERY]:
            try:
                size = _logical_bytes(estimator, db, *recorded)
                db.execute("INSERT INTO modelled VALUES ($1, $2)", [statement_id, size])
            except _LeftError as reason:
                left[str(reason)] += queries
        ledger.merge("queries", db, db.table("metered").select("* EXCLUDE (scanned_bytes)"))

    [(queries, scanned_bytes, logical_bytes)] = db.sql("""
        SELECT count(*), coalesce(sum(scanned_bytes), 0), coalesce(sum(logical_bytes), 0)
        FROM metered""").fetchall()
    left["past --limit"] = waiting - queries - left.total()
    return Metered(queries, scanned_bytes, logical_bytes, dict((+left).most_common()))


def _logical_bytes(
    estimator: Estimator,
    db: duckdb.DuckDBPyConnection,
    text: str,
    schema: str | None,
    scanned_bytes: int,
    ran_at: datetime,
    run_id: str | None,
) -> int:
    try:
        sql = parse_statement(text).as_it_ran(ran_at, _passing_views(db, run_id, ran_at))
        estimate = estimator.estimate(sql, schema, as_of=ran_at)
    except (BadStatementError, QueryFailedError):
        raise _LeftError("Trino cannot plan the recorded text today") from None
    physical, logical_bytes = estimate.physical, estimate.logical.expected_bytes
    if logical_bytes is None:
        raise _LeftError("a table is not in the Iceberg catalog, or is not Parquet")
    least = 0 if estimate.decided_at_run_time else (physical.expected_bytes or 0) / TOLERANCE**2
    if not least <= scanned_bytes <= (physical.upper_bound_bytes or 0) * TOLERANCE:
        raise _LeftError("the tables are no longer as the query found them")
    return logical_bytes


def _passing_views(
    db: duckdb.DuckDBPyConnection, run_id: str | None, ran_at: datetime
) -> dict[tuple[str, ...], str]:
    """dbt merges from a view that it makes just before, and drops just after."""
    texts = db.execute(
        """SELECT query_text FROM passing_views
        WHERE run_id IS NOT DISTINCT FROM $1 AND created_at BETWEEN $2 - INTERVAL 1 HOUR AND $2
        ORDER BY created_at""",
        [run_id, ran_at],
    ).fetchall()
    statements = [parse_statement(text) for (text,) in texts]
    return {s.view_name: s.body for s in statements if s.view_name and s.body}

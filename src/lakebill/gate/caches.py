"""Whether a catalog's requests can be counted. Trino does not say if it caches, so it is tried."""

from lakebill import meter
from lakebill.connections.trino import Trino
from lakebill.ledger import Ledger
from lakebill.settings import Settings

_TABLE = "lakebill_cache_probe"


def read_twice(trino: Trino, schema: str) -> list[str]:
    """The ids of two reads of a new table. The session must be part of a metered run."""
    trino.run(f"CREATE SCHEMA IF NOT EXISTS {schema}")
    trino.run(f"CREATE TABLE {_TABLE} AS SELECT * FROM (VALUES 1, 2) AS t (n)")
    return [trino.run(f"SELECT sum(n) FROM {_TABLE}").query_id for _ in range(2)]


def why_not_counted(settings: Settings, query_ids: list[str]) -> str | None:
    if not meter.await_requests(settings):
        return "no collector received this Trino's traces"
    with Ledger(settings.ledger_dir).connect() as db:
        [(first, second)] = db.execute(
            """SELECT sum(requests) FILTER (query_id = $1), sum(requests) FILTER (query_id = $2)
            FROM requests WHERE meter = 'trace'""",
            query_ids,
        ).fetchall()
    if first is None:
        return "Trino traces no S3 requests for this catalog"
    return None if first == second else "the catalog has a cache on, so they would vary"

"""Whether a catalog's requests can be counted. Trino does not say if it caches, so it is tried."""

import secrets

from lakebill import meter
from lakebill.connections.trino import Trino
from lakebill.ledger import Ledger
from lakebill.settings import Settings

_TRIES = 3  # an overloaded Trino drops spans, and for a moment that looks like a cache


def why_not_counted(settings: Settings, schema: str, catalog: str | None = None) -> str | None:
    """It also waits for the traces of every query that has ended."""
    for _ in range(_TRIES):
        query_ids = _read_a_new_table_twice(settings, schema, catalog)
        if not meter.await_requests(settings):
            return "no collector received this Trino's traces"
        with Ledger(settings.ledger_dir).connect() as db:
            [(first, second)] = db.execute(
                """SELECT sum(requests) FILTER (query_id = $1), sum(requests) FILTER (query_id = $2)
                FROM requests WHERE meter = 'trace'""",
                query_ids,
            ).fetchall()
        if first and second and second >= first:
            return None
    if first is None:
        return "Trino traces no S3 requests for this catalog"
    return "the catalog has a cache on, so they would vary"


def _read_a_new_table_twice(settings: Settings, schema: str, catalog: str | None) -> list[str]:
    table = f"{schema}.lakebill_probe_{secrets.token_hex(2)}"
    with meter.record(settings, "gate/probe") as run:
        trino = Trino(settings, catalog=catalog, tags=[run.tag])
        trino.run(f"CREATE SCHEMA IF NOT EXISTS {schema}")
        trino.run(f"CREATE TABLE {table} AS SELECT * FROM (VALUES 1, 2) AS t (n)")
        return [trino.run(f"SELECT sum(n) FROM {table}").query_id for _ in range(2)]

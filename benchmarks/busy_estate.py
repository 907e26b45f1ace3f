"""A ledger of millions of made-up queries, with a BI export and an owners file."""

import json
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.timing import apart, time_lakebill
from lakebill.ledger import Ledger

ROWS_AT_ONCE = 1_000_000

# 5,000 shapes, the low numbers far commoner, and no two texts alike: 30% dbt, 40% Metabase tiles
# with a hash that differs on every execution, 10% Airflow and 20% unlabelled, from 500 users.
QUERIES = """
SELECT
    'trino' AS source,
    strftime(at_time, '%Y%m%d_%H%M%S_') || i AS query_id,
    at_time AS created_at,
    'finished' AS state,
    'select' AS statement_type,
    CASE
        WHEN tool < 3 THEN '/* {{"app": "dbt", "dbt_version": "1.12.0", "profile_name": "shop", '
            || '"target_name": "prod", "node_id": "'
            || if(tool = 0, 'test.shop.unique_' || model || '_id.0a1b', 'model.shop.' || model)
            || '"}} */' || chr(10)
        WHEN tool < 7 THEN '-- Metabase:: userID: ' || person || ' queryType: MBQL queryHash: '
            || sha256(i::TEXT) || ' dashboardID: ' || shape // 100
            || ' cardID: ' || shape // 3 || chr(10)
        ELSE ''
    END || 'select store_id, sum(amount) as total_' || shape || ' from "lake"."marts"."'
        || model || '" f join dim_date d on f.date_key = d.date_key where d.day >= date '''
        || at_time::DATE || ''' and store_id in (' || i || ', 12) group by 1 limit 100'
        AS query_text,
    if(tool < 3, 'dbt', 'person' || person || '@example.com') AS user_name,
    CASE WHEN tool < 3 THEN 'dbt-trino-1.11.0' WHEN tool = 7 THEN 'airflow' END AS client,
    CASE WHEN tool = 7 THEN '{{"dag_id": "dag_' || shape // 100 || '", "task_id": "load", '
        || '"dag_run_id": "' || at_time || '"}}' END AS client_info,
    ['region=' || person % 7] AS tags,
    (10 ** (6 + hash(i, 'bytes') % 5000 / 1000))::BIGINT AS scanned_bytes,
    hash(i, 'cpu') % 5000 / 1000 AS cpu_seconds,
    hash(i, 'wall') % 9000 / 1000 AS wall_seconds,
    'lake.marts.' || model AS table_name
FROM (
    SELECT
        i,
        TIMESTAMP '2026-07-01' + to_microseconds(i * {step_microseconds}) AS at_time,
        floor(5000 * (hash(i, 'shape') % 1000000 / 1e6) ** 2)::INTEGER AS shape,
        shape % 10 AS tool,
        'model_' || shape // 10 AS model,
        hash(i, 'person') % 500 AS person
    FROM range({start}, {stop}) AS numbers(i)
)"""

SCANS = """
SELECT source, query_id, created_at, unnest([table_name, 'lake.marts.dim_date']) AS table_name,
    unnest([scanned_bytes - 1000, 1000]) AS scanned_bytes
FROM made"""


def make_estate(folder: Path, queries: int, days: int) -> None:
    ledger, step = Ledger(folder / "ledger"), days * 86_400_000_000 // queries
    with ledger.session() as db:
        for start in range(0, queries, ROWS_AT_ONCE):
            stop = min(start + ROWS_AT_ONCE, queries)
            rows = QUERIES.format(start=start, stop=stop, step_microseconds=step)
            db.execute(f"CREATE OR REPLACE TABLE made AS {rows}")
            ledger.merge("queries", db, db.sql("SELECT * EXCLUDE (table_name) FROM made"))
            ledger.merge("scans", db, db.sql(SCANS))
    (folder / "cost/bi").mkdir(parents=True)
    cards = [{"id": card, "name": f"Card {card}", "view_count": card} for card in range(1_700)]
    (folder / "cost/bi/metabase-cards.json").write_text(json.dumps(cards))
    (folder / "cost/owners.toml").write_text(
        "".join(
            f'[[owners]]\nteam = "team {n}"\nmodels = ["model_{n}*"]\n'
            f'dashboards = ["metabase:{n}"]\nusers = ["person{n}*"]\n'
            for n in range(50)
        )
    )


@contextmanager
def busy_estate(queries: int, days: int):
    """Its folder, and a function that times a command there."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        apart(make_estate, folder, queries, days)
        yield folder, partial(time_lakebill, cwd=folder, LAKEBILL_LEDGER="ledger")

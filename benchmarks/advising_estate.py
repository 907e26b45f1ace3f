"""An estate to advise on: real Iceberg tables, a dbt project, and 40 days of made-up history.

There are two sources: `events`, by day, and the larger `orders`, unpartitioned. Each model is a
table of its own in the catalog, but shares the data files of `events`. Each kind of statement is
run once on each source, and the history repeats the bytes that it read.
"""

import json
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from pathlib import Path

import pyarrow

from lakebill.connections.catalog import open_catalog
from lakebill.connections.trino import Trino
from lakebill.ledger import Ledger
from lakebill.settings import Settings
from lakebill.units import utc_now

SCHEMA = "advising_benchmark"
DAYS, TABLE_DAYS, ROWS_A_DAY = 40, 60, 2_000
SHAPES_A_MODEL = 5
SOURCES = ("events", "orders")
BUSIEST_TILES = 56  # these read the sources
COLUMNS = ["id", "event_ts", "store_id", "amount", "note"]
TODAY = datetime.combine(utc_now(), time())
WEEK_AGO = (TODAY - timedelta(7)).date()

ROWS = f"""
    SELECT d * {ROWS_A_DAY} + n AS id,
        cast(current_date - d * interval '1' day AS timestamp(6)) + n * interval '40' second
            AS event_ts,
        n % 50 AS store_id, n * 7919 % 10007 AS amount,
        to_hex(sha256(to_utf8(format('%s %s', d, n)))) AS note
    FROM UNNEST(sequence(1, {TABLE_DAYS})) AS days(d),
        UNNEST(sequence(1, {ROWS_A_DAY})) AS rows(n)"""

_TOTALS = "select store_id, sum(amount) as total_{n} from"
_SUMMED = ["event_ts", "store_id", "amount"]
# For each kind of statement: what it selects, and the columns that it scans.
SELECTS = {
    "pruned": (f"{_TOTALS} {{table}} where event_ts >= date '{WEEK_AGO}' group by 1", _SUMMED),
    "one store": (
        f"select id, amount as amount_{{n}} from {{table}} where event_ts >= date '{WEEK_AGO}' "
        "and store_id = 7",
        ["id", *_SUMMED],
    ),
    "wrapped": (
        f"{_TOTALS} {{table}} where format_datetime(event_ts, 'yyyy-MM-dd') >= '{WEEK_AGO}' "
        "group by 1",
        _SUMMED,
    ),
    "unfiltered": (f"{_TOTALS} {{table}} group by 1", _SUMMED[1:]),
    "blocked": (
        "with ranked as (select event_ts, store_id, amount, row_number() over (partition by id "
        f"order by event_ts desc) as at from {{table}}) {_TOTALS} ranked "
        f"where at = 1 and event_ts >= date '{WEEK_AGO}' group by 1",
        ["id", *_SUMMED],
    ),
    "rebuild": ("select * from {table}", COLUMNS),
    "recent": (f"select * from {{table}} where event_ts >= date '{WEEK_AGO}'", COLUMNS),
    "test": (
        "select count(*) as failures from (select id from {table} where amount % 7 > 6) "
        "dbt_internal_test",
        ["id", "amount"],
    ),
}
READERS = ("pruned", "wrapped", "one store", "pruned", "unfiltered", "pruned", "blocked")
MERGE = """merge into {target} as DBT_INTERNAL_DEST using ({select}) as DBT_INTERNAL_SOURCE
    on DBT_INTERNAL_SOURCE.id = DBT_INTERNAL_DEST.id
    when matched then update set amount = DBT_INTERNAL_SOURCE.amount
    when not matched then insert (id) values (DBT_INTERNAL_SOURCE.id)"""

# Each shape's runs are spread evenly, and no two of a tile's texts are alike.
HISTORY = f"""
    CREATE TABLE made AS
    SELECT
        'trino' AS source, n || '_' || run AS query_id, 'finished' AS state,
        TIMESTAMP '{TODAY}' - to_seconds({DAYS * 86_400} * (run + phase) / runs) AS created_at,
        replace(text, 'HASH', sha256(query_id)) AS query_text,
        if(n % 97 = 0 AND run < runs / 3, 4, 1) AS growth,
        growth * list_sum([s.scanned_bytes FOR s IN scans]) AS scanned_bytes,
        list_sum([s.scanned_rows FOR s IN scans]) AS scanned_rows,
        if(n % 101 = 0, 90, 0.5) AS cpu_seconds,
        if(n % 103 = 0, 10**8, NULL) AS joined_rows,
        if(n % 107 = 0, 2**30, 0) AS spilled_bytes,
        0.1 AS typical_task_seconds, if(n % 109 = 0, 20, 0.2) AS slowest_task_seconds,
        if(hour(created_at) IN (8, 9), 30, 0) AS queued_seconds, queued_seconds + 2 AS wall_seconds,
        len(scans) AS table_count, default_schema, statement_type, output_table, user_name, client,
        scans
    FROM (SELECT *, unnest(range(runs)) AS run FROM shapes)
    ORDER BY created_at"""
SCANS = "SELECT source, query_id, created_at, unnest(scans, max_depth := 2) FROM made"


@contextmanager
def tables(settings: Settings, models: int) -> Iterator[None]:
    trino, catalog = Trino(settings), open_catalog(settings)
    trino.run(f"CREATE SCHEMA {SCHEMA}")
    written = []
    try:
        create = f"CREATE TABLE {SCHEMA}.events WITH (partitioning = ARRAY['day(event_ts)']) AS"
        trino.run(f"{create} {ROWS} WHERE d > 1")
        trino.run(f"INSERT INTO {SCHEMA}.events {ROWS} WHERE d = 1")
        trino.run(f"""
            CREATE TABLE {SCHEMA}.orders AS
            SELECT id * 5 + copy AS id, event_ts, store_id, amount,
                to_hex(sha256(to_utf8(format('%s %s', note, copy)))) AS note
            FROM {SCHEMA}.events, UNNEST(sequence(0, 4)) AS copies(copy)""")
        events = catalog.load_table((SCHEMA, "events"))
        metadata = json.loads(events.metadata.model_dump_json())

        def register(model: int) -> None:
            folder = f"{events.location().rpartition('/')[0]}/model_{model}"
            own = {"table-uuid": str(uuid.uuid4()), "location": folder, "metadata-log": []}
            written.append(path := f"{folder}/metadata/00000-{uuid.uuid4()}.metadata.json")
            with events.io.new_output(path).create(overwrite=True) as file:
                file.write(json.dumps(metadata | own).encode())
            catalog.register_table((SCHEMA, f"model_{model}"), path)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(register, range(models)))
        yield
    finally:
        with ThreadPoolExecutor(4) as pool:
            registered = set(catalog.list_tables(SCHEMA)) - {(SCHEMA, name) for name in SOURCES}
            list(pool.map(catalog.drop_table, registered))
            list(pool.map(lambda path: events.io.delete(path), written))
        trino.run(f"DROP SCHEMA {SCHEMA} CASCADE")


def write_estate(settings: Settings, folder: Path, queries: int, models: int) -> None:
    trino = Trino(settings, schema=SCHEMA)
    schema = f"{trino.coordinator.catalog}.{SCHEMA}"
    stats = {
        (kind, source): trino.run(f"EXPLAIN ANALYZE {sql.format(table=source, n=0)}").stats
        for kind, (sql, _) in SELECTS.items()
        for source in SOURCES
    }

    def scan(kind: str, table: str) -> dict:
        measured = stats[kind, table if table in SOURCES else "events"]
        return {
            "table_name": f"{schema}.{table}",
            "column_names": SELECTS[kind][1],
            "scanned_bytes": measured["physicalInputBytes"],
            "scanned_rows": measured["processedRows"],
        }

    shapes = [*_pipeline(folder, schema, models, scan)]
    readers = range(len(shapes), models * SHAPES_A_MODEL)
    weights = [1 / (rank + 50) for rank in range(len(readers))]
    left = queries - sum(shape["runs"] for shape in shapes)
    counts = [max(int(left * weight / sum(weights)), 1) for weight in weights]
    shapes += [_reader(n, runs, models, scan) for n, runs in zip(readers, counts, strict=True)]
    shapes[readers.start]["runs"] += queries - sum(shape["runs"] for shape in shapes)

    ledger = Ledger(folder / "ledger")
    with ledger.session() as db:
        rows = [
            {"n": n, "default_schema": schema, "output_table": None, "phase": 0.5} | shape
            for n, shape in enumerate(shapes)
        ]
        db.register("shapes", pyarrow.Table.from_pylist(rows))
        db.execute(HISTORY)
        ledger.merge("queries", db, db.sql("SELECT * EXCLUDE (scans, growth) FROM made"))
        ledger.merge("scans", db, db.sql(SCANS))
    held = {"audit_id": "audit", "audited_at": TODAY, "prefix": "s3://lake", "namespace": SCHEMA}
    ledger.add(
        "storage",
        (
            held | {"class": kind, "table_name": f"model_{model}", "objects": 60, "size_bytes": 5e6}
            for model in range(models)
            for kind in ("current", *(("history", "orphan") if model % 20 == 0 else ()))
        ),
    )
    dashboards = [
        {"id": n, "name": f"Dashboard {n}", "view_count": n % 25, "owner": "bi" if n % 9 else None}
        for n in range(readers.stop // 10)
    ]
    _write(folder / "cost/bi/metabase-dashboards.json", json.dumps(dashboards))


def _pipeline(folder: Path, schema: str, models: int, scan) -> Iterator[dict]:
    """Chains of four models, each with a test. A third merge, and a tenth run hourly."""
    nodes = {}

    def statement(node_id: str, sql: str, code: str, parents: list[str], **entry: object) -> dict:
        name = node_id.split(".")[2]
        path = f"{node_id.partition('.')[0]}s/{name}.sql"
        _write(folder / path, code)
        nodes[node_id] = entry | {"name": name, "original_file_path": path, "raw_code": code}
        nodes[node_id]["depends_on"] = {"nodes": parents}
        comment = json.dumps({"app": "dbt", "target_name": "prod", "node_id": node_id})
        return {"text": f"/* {comment} */\n{sql}", "user_name": "dbt", "client": "dbt-trino-1.11.0"}

    for model in range(models):
        name, is_merged = f"model_{model}", model % 3 == 0
        node_id, parent = f"model.shop.{name}", f"model_{model - 1}" if model % 4 else "events"
        parent = "orders" if model % 20 == 19 else parent
        kind, target = "recent" if is_merged else "rebuild", f"{schema}.{name}"
        select = SELECTS[kind][0].format(table=f"{schema}.{parent}")
        config = {"materialized": "incremental" if is_merged else "table", "unique_key": "id"}
        source = f"{schema}.{parent}" if parent in SOURCES else f"{{{{ ref('{parent}') }}}}"
        code = f"{{{{ config(materialized='{config['materialized']}') }}}}\n"
        yield statement(
            node_id,
            MERGE.format(target=target, select=select)
            if is_merged
            else f"create or replace table {target} as ({select})",
            code + SELECTS[kind][0].format(table=source),
            [] if parent in SOURCES else [f"model.shop.{parent}"],
            config=config,
            relation_name=target,
            **dict(zip(("database", "schema"), schema.split("."), strict=True)),
        ) | {
            "statement_type": "merge" if is_merged else "create_table_as",
            "output_table": target,
            "scans": [scan(kind, parent), *([scan("rebuild", name)] if is_merged else [])],
            "runs": DAYS * (24 if _is_hourly(model) else 1),
            "phase": 0.9 - model % 4 / 20,
        }
        yield statement(
            f"test.shop.{name}_is_positive",
            SELECTS["test"][0].format(table=target),
            f"select id from {{{{ ref('{name}') }}}} where amount % 7 > 6",
            [node_id],
        ) | {"statement_type": "select", "scans": [scan("test", name)], "runs": DAYS}
    _write(folder / "dbt_project.yml", "name: shop\n")
    _write(folder / "target/manifest.json", json.dumps({"nodes": nodes, "sources": {}}))


def _reader(n: int, runs: int, models: int, scan) -> dict:
    """A tile. The hourly models are read once a day, and the last tenth of them all never."""
    model, kind = n * 7 % (models * 9 // 10), READERS[n % len(READERS)]
    label = f"userID: 1 queryType: MBQL queryHash: HASH dashboardID: {n // 10} cardID: {n}"
    table = SOURCES[n % 2] if n - 2 * models < BUSIEST_TILES else f"model_{model}"
    sql = SELECTS[kind][0].format(table=table, n=n)
    return {
        "text": f"-- Metabase:: {label}\n{sql}",
        "user_name": "metabase",
        "statement_type": "select",
        "scans": [scan(kind, table)],
        "runs": DAYS if _is_hourly(model) else runs,
    }


def _is_hourly(model: int) -> bool:
    return model // 4 % 10 == 8


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)

"""Estimates against what Trino then reads, on tables made to exercise each of its rules."""

import json
import uuid
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from lakebill import meter, pricing
from lakebill.connections.catalog import open_catalog
from lakebill.connections.trino import Trino
from lakebill.estimate import Estimator, Growth, Projector, meter_recorded
from lakebill.ledger import Ledger, Selection

pytestmark = pytest.mark.stack

SCHEMA = f"estimate_{uuid.uuid4().hex[:8]}"
EVENTS = """
    SELECT id, CAST(id % 60 AS integer) AS store, 'x' || CAST(id AS varchar) AS note,
        TIMESTAMP '2026-10-22 00:00:00 UTC' + id * INTERVAL '1' MINUTE AS at,
        DATE '2026-10-22' + id / 1440 * INTERVAL '1' DAY AS day,
        if(id % 2 = 0, 'card', 'wallet') AS paid_by, CAST(id AS decimal(10, 2)) AS amount,
        CAST(ROW(id, 'abc') AS ROW(id bigint, code varchar)) AS item, ARRAY[id, id] AS parts
    FROM UNNEST(sequence(0, 8639)) AS ids (id)"""
ROWS, ROWS_A_DAY = 8640, 1440
TABLES = {
    "events": f"WITH (partitioning = ARRAY['day(at)']) AS {EVENTS}",
    "by_day": f"WITH (partitioning = ARRAY['day']) AS {EVENTS}",
    "bucketed": f"WITH (partitioning = ARRAY['bucket(note, 8)']) AS {EVENTS}",
    "by_payment": f"WITH (partitioning = ARRAY['paid_by']) AS {EVENTS}",
    "with_deletes": f"WITH (partitioning = ARRAY['day']) AS {EVENTS}",
    "as_orc": f"WITH (format = 'ORC') AS {EVENTS}",
    "days": "AS SELECT DISTINCT day, day_of_week(day) AS weekday FROM events",
    "empty": "(id bigint)",
}


@pytest.fixture(scope="module")
def settings(running_stack, tmp_path_factory):
    settings = running_stack.model_copy(update={"ledger": tmp_path_factory.mktemp("ledger")})
    trino = Trino(settings, schema=SCHEMA)
    trino.run(f"CREATE SCHEMA {SCHEMA}")
    try:
        for name, definition in TABLES.items():
            trino.run(f"CREATE TABLE {name} {definition}")
        trino.run("CREATE VIEW recent AS SELECT * FROM by_day WHERE day >= DATE '2026-10-26'")
        trino.run("DELETE FROM with_deletes WHERE id = 7")
        draw = np.random.default_rng(1)
        wide = pa.table(
            {"id": np.arange(300_000), "a": draw.integers(2**60, size=300_000)}
            | {name: draw.integers(top, size=300_000) for name, top in [("k", 50), ("b", 2**60)]}
        )
        for name, rows in {"one_group": 300_000, "groups": 100_000}.items():
            properties = {"write.parquet.row-group-limit": str(rows)}
            catalog = open_catalog(settings)
            catalog.create_table((SCHEMA, name), wide.schema, properties=properties).append(wide)
        yield settings
    finally:
        trino.run(f"DROP SCHEMA {SCHEMA} CASCADE")


def estimate(settings, sql):
    return Estimator(settings).estimate(sql, SCHEMA)


def run(settings, *statements):
    with meter.record(settings, "estimated") as recorded:
        trino = Trino(settings, schema=SCHEMA, source="test", tags=[recorded.tag])
        for sql in statements:
            trino.run(sql)
    return recorded.id


def measure(settings, sql):
    return meter.totals(Ledger(settings.ledger_dir), run(settings, sql)).scanned_bytes


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT max(id) FROM events WHERE at < TIMESTAMP '2026-10-24 01:00:00 Europe/London'",
        "SELECT max(note) FROM events WHERE day = DATE '2026-10-23' AND amount > 1.5",
        "SELECT max(item.code) FROM events WHERE item.id < 100",
        "SELECT max(id) FROM bucketed WHERE note IN ('x7', 'x''8')",
        "SELECT count(*), max(day) FROM by_day",
        "SELECT count(*) FROM events WHERE id IS NULL",
        "SELECT count(*) FROM events WHERE paid_by NOT IN ('card', 'wallet')",
        "SELECT max(id) FROM recent UNION ALL SELECT max(id) FROM by_day WHERE id < 10",
        "SELECT max(id) FROM events WHERE id < 10 UNION SELECT max(id) FROM events WHERE id > 5000",
        "SELECT count(*), max(paid_by) FROM by_payment",
        "SELECT count(*) FROM with_deletes",
        'SELECT DISTINCT "$path" FROM by_day',
        "SELECT * FROM empty",
        "SELECT max(a) FROM one_group",
        "SELECT max(a), max(b) FROM one_group",
        "SELECT max(id), max(b) FROM one_group",
        "SELECT max(id), max(b) FROM groups",
        "SELECT max(b) FROM groups WHERE id < 100",
        "CREATE OR REPLACE TABLE copied AS (WITH r AS (SELECT id FROM recent) SELECT * FROM r)",
    ],
)
def test_the_plan_and_metadata_decide(settings, sql):
    found, measured_bytes = estimate(settings, sql), measure(settings, sql)

    assert found.physical.expected_bytes == pytest.approx(measured_bytes, rel=0.15)
    assert found.physical.upper_bound_bytes >= measured_bytes
    assert not found.decided_at_run_time


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT max(id) FROM events WHERE day IN (SELECT day FROM days WHERE weekday = 7)",
        "SELECT max(id) FROM by_day WHERE CAST(day AS varchar) > '2026-10-26' AND id % 2 = 0",
        "SELECT * FROM events LIMIT 10",
    ],
)
def test_run_time_filtering_is_said_and_bounded(settings, sql):
    found, measured_bytes = estimate(settings, sql), measure(settings, sql)

    assert found.decided_at_run_time
    assert "run time" in found.tables[0].notes[0]
    assert found.physical.expected_bytes == pytest.approx(measured_bytes, rel=0.15)
    assert found.physical.upper_bound_bytes > 4 * measured_bytes


def test_keys_that_cannot_be_known_leave_the_bound(settings):
    sql = "SELECT max(id) FROM by_day WHERE day = (SELECT max(day) FROM days)"
    found = estimate(settings, sql)

    assert found.decided_at_run_time
    assert found.physical.upper_bound_bytes >= measure(settings, sql)


def test_time_travel_reads_the_snapshot_named(settings):
    trino = Trino(settings, schema=SCHEMA)
    trino.run("CREATE TABLE grown AS SELECT id FROM events")
    [(first,)] = trino.run('SELECT snapshot_id FROM "grown$snapshots"').rows
    trino.run("INSERT INTO grown SELECT id FROM events")

    then = estimate(settings, f"SELECT * FROM grown FOR VERSION AS OF {first}")
    assert then.logical.expected_bytes == 8 * ROWS
    assert estimate(settings, "SELECT * FROM grown").logical.expected_bytes == 16 * ROWS


def test_the_logical_meter_counts_columns_and_partitions(settings):
    trino = Trino(settings, schema=SCHEMA)
    trino.run("""
        CREATE TABLE orders AS
        SELECT DATE '2024-01-01' + day * INTERVAL '1' DAY AS order_date, 'GB' AS country,
            'shipped' AS status, n AS customer_id, 1e0 AS amount, rpad('x', 118, 'x') AS notes
        FROM UNNEST(sequence(0, 359)) AS days (day), UNNEST(sequence(1, 4000)) AS orders (n)""")
    trino.run("""
        CREATE TABLE monthly WITH (partitioning = ARRAY['month(order_date)']) AS TABLE orders""")
    week = "WHERE order_date BETWEEN DATE '2024-05-06' AND DATE '2024-05-12'"
    megabytes = {
        "SELECT * FROM orders": 226.1,
        "SELECT order_date, country, amount FROM orders": 28.8,
        "SELECT amount FROM orders": 11.5,
        f"SELECT * FROM monthly {week}": 19.5,
        f"SELECT * FROM orders {week}": 226.1,
        "SELECT * FROM orders LIMIT 10": 226.1,
    }

    logical = {sql: estimate(settings, sql).logical for sql in megabytes}
    assert {sql: round(size.expected_bytes / 1e6, 1) for sql, size in logical.items()} == megabytes


def test_dml_adds_the_partitions_that_it_could_change(settings):
    def logical(sql):
        return estimate(settings, sql).logical.upper_bound_bytes

    one_day = "day = DATE '2026-10-23'"
    partition = logical(f"SELECT * FROM by_day WHERE {one_day}")
    merge = "MERGE INTO by_day t USING (VALUES 5) s (n) ON t.id = s.n"

    assert logical(f"UPDATE by_day SET note = 'a' WHERE {one_day} AND id % 2 = 0") == (
        16 * ROWS_A_DAY + partition
    )
    assert logical(f"DELETE FROM by_day WHERE {one_day} AND id > 9") == 16 * ROWS_A_DAY + partition
    assert logical(f"DELETE FROM by_day WHERE {one_day}") == 0
    assert logical("INSERT INTO empty SELECT id FROM by_day") == 8 * ROWS
    assert logical(f"{merge} WHEN NOT MATCHED THEN INSERT (note) VALUES ('a')") == 8 * ROWS
    assert logical(f"{merge} WHEN MATCHED THEN DELETE") == 8 * ROWS + logical("TABLE by_day")
    assert Trino(settings, schema=SCHEMA).run("SELECT count(*) FROM by_day").rows == [(ROWS,)]


def test_a_merge_reads_what_was_estimated(settings):
    Trino(settings, schema=SCHEMA).run(f"CREATE TABLE merged {TABLES['by_day']}")
    sql = """MERGE INTO merged t USING recent s ON t.id = s.id
        WHEN MATCHED THEN UPDATE SET note = s.note"""
    found, measured_bytes = estimate(settings, sql), measure(settings, sql)

    assert found.physical.expected_bytes == pytest.approx(measured_bytes, rel=0.15)
    assert found.physical.upper_bound_bytes >= measured_bytes


def test_what_cannot_be_modelled_is_unknown(settings):
    other = estimate(settings, "SELECT id, node_id FROM events, system.runtime.nodes")
    orc = estimate(settings, "SELECT note FROM as_orc")

    assert other.physical.expected_bytes is None
    assert [table.logical.expected_bytes for table in other.tables] == [8 * ROWS, None]
    assert orc.logical.expected_bytes is None
    assert orc.physical.upper_bound_bytes >= measure(settings, "SELECT note FROM as_orc")


def test_recorded_queries_are_priced_on_their_logical_bytes(settings):
    run_id = run(
        settings,
        "CREATE TABLE target AS SELECT id FROM events",
        "CREATE VIEW target__dbt_tmp AS SELECT id FROM events WHERE day > DATE '2020-01-01'",
        "MERGE INTO target t USING target__dbt_tmp s ON t.id = s.id WHEN MATCHED THEN DELETE",
        "DROP VIEW target__dbt_tmp",
        "CREATE TABLE gone AS SELECT 1 AS n",
        "SELECT max(n) FROM gone",
        "DROP TABLE gone",
    )
    ledger = Ledger(settings.ledger_dir)

    metered = meter_recorded(settings, Selection(run=run_id))

    created, merged = 8 * ROWS, (16 + 8 + 8) * ROWS
    assert (metered.queries, metered.logical_bytes) == (2, created + merged)
    assert metered.left == {"Trino cannot plan the recorded text today": 1}
    assert meter_recorded(settings, Selection(run=run_id)).queries == 0
    exact = {"compute.round_up_to_bytes": 1, "compute.minimum_bytes_per_table": 0}
    db = ledger.connect(Selection(run=run_id))
    costs = pricing.query_costs(db, pricing.load_plan("bigquery-on-demand", overrides=exact))
    billed = f"SELECT {costs.billed_bytes_sql} FROM queries WHERE statement_type = 'merge'"
    assert db.sql(billed).fetchall() == [(merged,)]


def test_a_recorded_run_is_projected_from_its_columns(settings):
    run_id = run(settings, "SELECT max(id) FROM events", "SELECT max(weekday) FROM days")

    projection = Projector(settings).project(run_id, Growth(10_000, fixed_tables=("days",)))

    one_column = estimate(settings, "SELECT max(id) FROM events")
    assert projection.measured_bytes > one_column.physical.expected_bytes
    assert projection.naive_bytes == 10_000 * projection.measured_bytes
    assert 10_000 * ROWS / 2 < projection.projected_bytes < projection.naive_bytes / 5


def test_the_command(settings, lakebill, tmp_path):
    env = {"LAKEBILL_STATE_DIR": str(settings.state_dir.resolve())}
    (tmp_path / "q.sql").write_text("\ufeff-- a tile\r\nselect max(id) from events;\r\n")
    (tmp_path / "bad.sql").write_text("select absent from events")

    found = json.loads(lakebill("estimate", "q.sql", "--schema", SCHEMA, "--json", env=env).stdout)
    text = lakebill("estimate", "q.sql", "--schema", SCHEMA, "--scale", 10, env=env).stdout
    refused = lakebill("estimate", "bad.sql", "--schema", SCHEMA, env=env)
    over = lakebill("estimate", "q.sql", "--schema", SCHEMA, "--max-bytes", "1 kB", env=env)

    assert found["logical"] == {"expected_bytes": 8 * ROWS, "upper_bound_bytes": 8 * ROWS}
    assert {cost["plan"]: Decimal(cost["expected"]) for cost in found["costs"]} == {
        "athena": Decimal("0.00005"),
        "bigquery-on-demand": pytest.approx(Decimal("6.25") * 10 / 2**20),
    }
    assert "Assumed: 10x the rows" in text
    assert (over.returncode, "over 1.0 KiB" in over.stdout, found["refused"]) == (1, True, None)
    assert refused.returncode == 2
    assert "line 1:8: Column 'absent'" in refused.stderr

import json
import time
from datetime import datetime

import httpx
import pytest

from lakebill import history
from lakebill.connections.trino import Trino
from lakebill.history.outcome import UNFINISHED
from tests.history.samples import QUERY_ID, as_csv, counts, event, load, scan, stored

CREATED_AT = datetime.fromisoformat("2026-10-04 06:00:00.250")
SCANS = "table_name, column_names, scanned_bytes, scanned_rows"


def query_json(inputs=(), **statistics):
    return {
        "queryId": QUERY_ID,
        "state": "FINISHED",
        "query": "SELECT 1",
        "version": {"version": "476"},
        "session": {"user": "ana", "clientTags": []},
        "queryStats": {"createTime": "2026-10-04T06:00:00.250Z"} | statistics,
        "inputs": list(inputs),
    }


def reader(stage, node, size):
    return {
        "stageId": stage,
        "planNodeId": node,
        "physicalInputDataSize": f"{size}B",
        "physicalInputPositions": 1,
    }


def test_an_event_gives_every_column(ledger):
    document = event(
        metadata={"updateType": "CREATE TABLE"},
        context={
            "queryType": "INSERT",
            "source": "dbt",
            "clientInfo": "nightly",
            "clientTags": ["team=bi", "lakebill_run=r1"],
            "resourceGroupId": ["global", "etl"],
            "serverVersion": "476",
            "catalog": "lake",
            "schema": "shop",
        },
        statistics={
            "queuedTime": 0.25,
            "physicalInputRows": 7,
            "outputBytes": 9,
            "outputRows": 1,
            "spilledBytes": 3,
            "peakUserMemoryBytes": 64,
            "writtenBytes": 9999,
            "operatorSummaries": [
                json.dumps({"physicalWrittenDataSize": size}) for size in ("0B", "40B", "2B")
            ],
        },
        ioMetadata={"inputs": [scan("orders", 100, 7)], "output": scan("daily")},
    )
    load(ledger, [document])
    [row] = ledger.connect().table("queries").to_arrow_table().to_pylist()
    assert {name: value for name, value in row.items() if value is not None} == {
        "source": "trino",
        "query_id": QUERY_ID,
        "run_id": "r1",
        "created_at": CREATED_AT,
        "state": "finished",
        "statement_type": "create_table_as",
        "query_text": "SELECT 1",
        "user_name": "ana",
        "client": "dbt",
        "client_info": "nightly",
        "tags": ["team=bi", "lakebill_run=r1"],
        "pool": "global.etl",
        "engine_version": "476",
        "default_schema": "lake.shop",
        "output_table": "lake.shop.daily",
        "table_count": 1,
        "scanned_bytes": 100,
        "scanned_rows": 7,
        "written_bytes": 42,
        "output_bytes": 9,
        "output_rows": 1,
        "spilled_bytes": 3,
        "peak_memory_bytes": 64,
        "cpu_seconds": 1.5,
        "wall_seconds": 2,
        "queued_seconds": 0.25,
    }


def test_old_new_and_kafka_events_read_alike_in_one_file(ledger):
    def version(query_id, at, cpu, column):
        inputs = [scan("orders", 100, 7, [column])]
        return event(
            query_id, createTime=at, statistics={"cpuTime": cpu}, ioMetadata={"inputs": inputs}
        )

    typed = {"name": "id", "type": "bigint"}
    documents = [
        version("379", 1791093600.25, 3690.5, "id"),
        version("476", "2026-10-04T06:00:00.250Z", 3690.5, typed),
        version("484", "2026-10-04T08:00:00.250000000+02:00", "PT1H1M30.5S", typed),
        {"eventPayload": version("kafka", 1791093600250, "PT3690.5S", typed), "eventMetadata": {}},
    ]
    assert counts(load(ledger, documents)) == (4, 0, 0)
    assert stored(ledger, "created_at, cpu_seconds") == 4 * [(CREATED_AT, 3690.5)]
    assert stored(ledger, SCANS, "scans") == 4 * [("lake.shop.orders", ["id"], 100, 7)]


def test_failed_and_cancelled_queries_keep_what_they_used_and_created_events_are_skipped(ledger):
    def failed(name):
        return event(
            name, metadata={"queryState": "FAILED"}, failureInfo={"errorCode": {"name": name}}
        )

    created = event("USER_CANCELED", metadata={"queryState": "QUEUED"}, statistics=None)
    outcome = load(ledger, [created, failed("USER_CANCELED"), failed("SYNTAX_ERROR")])
    assert (counts(outcome), outcome.skipped) == ((2, 0, 0), {UNFINISHED: 1})
    assert stored(ledger, "state, error_code, scanned_bytes") == [
        ("cancelled", "USER_CANCELED", 100),
        ("failed", "SYNTAX_ERROR", 100),
    ]


def test_a_missing_meter_is_unknown(ledger):
    outcome = load(ledger, [event() | {"statistics": {"writtenBytes": 500}}])
    assert stored(ledger, "scanned_bytes, cpu_seconds, written_bytes") == [(None, None, None)]
    assert outcome.unmetered == 1


def test_trino_does_not_measure_what_a_merge_writes(ledger):
    load(ledger, [event(kind, context={"queryType": kind}) for kind in ("MERGE", "SELECT")])
    assert stored(ledger, "statement_type, written_bytes") == [("merge", None), ("select", 0)]


def test_scans_of_one_table_are_added_up_unless_one_is_unknown(ledger):
    inputs = [scan("a", 10, 1, "xy"), scan("b", 5, 1, "x"), scan("a", 20, 2, "z"), scan("b")]
    load(ledger, [event(ioMetadata={"inputs": inputs})])
    assert stored(ledger, SCANS, "scans") == [
        ("lake.shop.a", ["x", "y", "z"], 30, 3),
        ("lake.shop.b", ["x"], None, None),
    ]


def test_the_text_is_the_statement_that_ran(ledger):
    prepared = event("a", "EXECUTE s USING 1", metadata={"preparedQuery": "SELECT ?"})
    immediate = event("b", " execute Immediate '-- tile\nSELECT ''x'', ?' USING 'y'")
    load(ledger, [prepared, immediate])
    assert stored(ledger, "query_text") == [("-- tile\nSELECT 'x', ?",), ("SELECT ?",)]


def test_credentials_reach_no_column(ledger):
    context = {"clientInfo": '{"token": "hunter2"}', "clientTags": ["password=hunter2", "team=bi"]}
    context["source"] = "https://ana:hunter2@bi"
    load(
        ledger,
        [event(query="CREATE CATALOG c WITH (\"s3.secret-key\" = 'hunter2')", context=context)],
    )
    assert stored(ledger, "query_text, client_info, tags, client") == [
        (
            "CREATE CATALOG c WITH (\"s3.secret-key\" = 'REDACTED')",
            '{"token": "REDACTED"}',
            ["password=REDACTED", "team=bi"],
            "https://ana:REDACTED@bi",
        )
    ]


def test_query_json_has_units(ledger):
    document = query_json(
        totalCpuTime="3.89m",
        elapsedTime="155.55ms",
        queuedTime="234.99us",
        physicalInputDataSize="1.50MB",
        physicalWrittenDataSize="9007199254740993B",
    )
    load(ledger, json.dumps(document, indent=2))
    assert stored(
        ledger,
        "cpu_seconds, wall_seconds, queued_seconds, scanned_bytes, written_bytes, engine_version",
    ) == [(233.4, 0.15555, 0.00023499, 1_572_864, 9_007_199_254_740_993, "476")]


@pytest.mark.parametrize(
    ("readers", "expected"),
    [
        ([reader(1, "filter", 60), reader(2, "5", 30), reader(2, "6", 10)], [60, 30, 10]),
        ([reader(1, "4", 60), reader(2, "filter", 30), reader(2, "6", 10)], [None, None, None]),
    ],
)
def test_query_json_splits_bytes_by_table_only_if_all_are_placed(ledger, readers, expected):
    inputs = [
        scan(table, fragmentId=fragment, planNodeId=node)
        for table, fragment, node in ("a14", "b25", "c26")
    ]
    load(ledger, [query_json(inputs, physicalInputDataSize="100B", operatorSummaries=readers)])
    assert [size for _, size in stored(ledger, "table_name, scanned_bytes", "scans")] == expected


def test_presto_is_refused_and_never_read_as_zero(ledger):
    outcome = load(
        ledger, [query_json(physicalInputDataSize="1B"), query_json(rawInputDataSize="1kB")]
    )
    assert counts(outcome) == (1, 0, 1)
    assert "line 2: PrestoDB" in str(outcome.rejections[0])


@pytest.mark.parametrize("form", ["json", "csv", "mysql --batch"])
def test_the_mysql_listeners_table(ledger, form):
    row = {
        "query_id": QUERY_ID,
        "query": "-- tile\nSELECT '\\'",
        "prepared_query": "NULL" if form != "json" else None,
        "query_state": "FINISHED",
        "client_tags_json": '[ "lakebill_run=r1" ]',
        "inputs_json": json.dumps([scan("orders", 100, 7, ["id"])], indent=2),
        "cpu_time_millis": 1500,
        "physical_input_bytes": 100,
        "written_bytes": 9999,
    }
    escaped = (str(cell).replace("\\", "\\\\").replace("\n", "\\n") for cell in row.values())
    batch = "\t".join(row) + "\n" + "\t".join(escaped)
    load(ledger, {"json": [row], "csv": as_csv([row]), "mysql --batch": batch}[form])
    assert stored(ledger, "created_at, query_text, run_id, cpu_seconds, written_bytes") == [
        (CREATED_AT.replace(microsecond=0), "-- tile\nSELECT '\\'", "r1", 1.5, None)
    ]
    assert stored(ledger, SCANS, "scans") == [("lake.shop.orders", ["id"], 100, 7)]


def test_documents_in_memory_bring_their_run_to_a_stored_query(ledger):
    load(ledger, [event()])
    tagged = event(context={"clientTags": ["lakebill_run=r1"]})
    documents = [json.dumps(query_json(), indent=2), b"{", json.dumps(tagged).encode()]
    outcome = history.import_documents(ledger, documents)
    assert (counts(outcome), outcome.rejections[0].line) == ((0, 2, 1), 2)
    assert stored(ledger, "run_id, cpu_seconds") == [("r1", 1.5)]


def test_a_failure_to_fetch_documents_is_raised_as_it_is(ledger):
    def documents():
        yield from (json.dumps(event(str(n), "x" * 1_000_000)) for n in range(12))
        raise TimeoutError

    with pytest.raises(TimeoutError):
        history.import_documents(ledger, documents())


@pytest.mark.stack
def test_a_real_coordinators_bytes_by_table_add_up(running_stack, ledger):
    trino = Trino(running_stack, catalog="lake", schema="history_test")
    trino.run("CREATE SCHEMA IF NOT EXISTS history_test")
    try:
        ids = [
            trino.run(
                f"CREATE OR REPLACE TABLE {name} AS SELECT * FROM UNNEST(sequence(1, {rows})) t(n)"
            ).query_id
            for name, rows in (("a", 5000), ("b", 50))
        ]
        ids.append(trino.run("SELECT count(*) FROM a JOIN b USING (n) WHERE n % 2 = 0").query_id)
        history.import_documents(ledger, [final_json(running_stack, query_id) for query_id in ids])
    finally:
        trino.run("DROP SCHEMA history_test CASCADE")
    # Trino reads files this small whole, so each table's scan is the size that was written.
    written = stored(ledger, "output_table, written_bytes", "queries WHERE written_bytes > 0")
    assert stored(ledger, "table_name, scanned_bytes", "scans") == written
    assert stored(ledger, "sum(scanned_bytes)") == [(written[0][1] + written[1][1],)]


def final_json(settings, query_id):
    url = httpx.URL(settings.trino_url).copy_with(userinfo=b"", path=f"/v1/query/{query_id}")
    for _ in range(100):
        answer = httpx.get(url, headers={"X-Trino-User": "lakebill"})
        if answer.json()["finalQueryInfo"]:
            break
        time.sleep(0.05)
    return answer.content

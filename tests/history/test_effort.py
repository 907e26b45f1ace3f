"""What a history says about joins, skew and spill."""

import json

import duckdb

from tests.history.samples import event, load

COLUMNS = "joined_rows, typical_task_seconds, slowest_task_seconds, spilled_bytes"


def effort(ledger):
    return ledger.connect().sql(f"SELECT {COLUMNS} FROM queries ORDER BY query_id").fetchall()


def test_an_event_gives_its_largest_join_and_its_most_uneven_stage(ledger):
    operators = [
        {"operatorType": "LookupJoinOperator", "outputPositions": 900},
        {"operatorType": "NestedLoopJoinOperator", "outputPositions": 40},
        {"operatorType": "TableScanOperator", "outputPositions": 5_000},
    ]
    stages = [
        {"tasks": 1, "p50": 90_000, "max": 90_000},
        {"tasks": 8, "p50": 2_000, "max": 30_000},
        {"tasks": 8, "p50": 40_000, "max": 41_000},
    ]
    statistics = {"operatorSummaries": list(map(json.dumps, operators))}
    load(
        ledger,
        [
            event("a", statistics=statistics | {"cpuTimeDistribution": stages}),
            event("b", statistics={"cpuTimeDistribution": stages[:1]}),
        ],
    )

    assert effort(ledger) == [(900, 2, 30, None), (None, None, None, None)]


def test_a_bigquery_jobs_plan_gives_its_skew_and_spill(ledger):
    plan = [
        {"computeMsAvg": "200", "computeMsMax": "52000", "shuffleOutputBytesSpilled": "7"},
        {"computeMsAvg": "9000", "computeMsMax": "9500", "shuffleOutputBytesSpilled": "5"},
        {},
    ]
    statistics = {"creationTime": "1791957600000", "query": {"queryPlan": plan}}
    load(ledger, [{"jobReference": {"jobId": "j"}, "state": "DONE", "statistics": statistics}])

    assert effort(ledger) == [(None, 0.2, 52, 12)]


def test_a_file_from_before_these_columns_opens_whole_and_takes_new_rows(ledger):
    load(ledger, [event("a")])
    [path] = ledger.files("queries")
    before = ledger.connect().table("queries").fetchall()
    old = duckdb.sql(
        f"SELECT * EXCLUDE (joined_rows, typical_task_seconds, slowest_task_seconds) FROM '{path}'"
    ).to_arrow_table()
    duckdb.from_arrow(old).write_parquet(str(path))

    assert ledger.connect().table("queries").fetchall() == before

    stages = [{"tasks": 2, "p50": 1_000, "max": 3_000}]
    load(ledger, [event("b", statistics={"cpuTimeDistribution": stages})])

    assert effort(ledger) == [(None, None, None, None), (None, 1, 3, None)]

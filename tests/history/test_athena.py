import json
from datetime import datetime

import pytest

from tests.history.samples import counts, execution, load, stored


def test_every_envelope_and_spelling_of_time(ledger):
    answers = [
        {"QueryExecution": execution("a", at=1791093600.0)},
        {"QueryExecutions": [execution("b"), execution("a")], "UnprocessedQueryExecutionIds": []},
        {
            "ResponseMetadata": {},
            "QueryExecutions": [execution("c", at="2026-10-04 14:00:00+08:00")],
        },
        {"QueryExecutions": []},
        execution("d"),
    ]
    outcome = load(ledger, "".join(json.dumps(answer, indent=4) for answer in answers))
    assert counts(outcome) == (4, 1, 0)
    assert stored(ledger, "created_at, scanned_bytes, wall_seconds, cpu_seconds, pool") == 4 * [
        (datetime.fromisoformat("2026-10-04 06:00"), 100, 1.5, None, "primary")
    ]


def test_what_decides_the_charge_is_kept(ledger):
    reused = {"DataScannedInBytes": 0, "ResultReuseInformation": {"ReusedPreviousResult": True}}
    executions = [
        execution("cancelled", "CANCELLED"),
        execution("ctas", StatementType="DDL", SubstatementType="CREATE_TABLE_AS_SELECT"),
        execution("ddl", StatementType="DDL", SubstatementType="DROP_TABLE", Statistics={}),
        execution("failed", "FAILED"),
        execution("reused", Statistics=reused),
        execution("running", "RUNNING"),
    ]
    load(ledger, executions)
    assert stored(ledger, "query_id, state, statement_type, cache_hit, scanned_bytes") == [
        ("cancelled", "cancelled", "select", None, 100),
        ("ctas", "finished", "create_table_as", None, 100),
        ("ddl", "finished", "ddl", None, None),
        ("failed", "failed", "select", None, 100),
        ("reused", "finished", "select", True, 0),
    ]


@pytest.mark.parametrize("order", [list, reversed])
def test_an_execution_that_athena_did_not_return_is_named(ledger, order):
    unprocessed = {"QueryExecutionId": "b", "ErrorCode": "THROTTLED", "ErrorMessage": "Slow down"}
    lists = [("QueryExecutions", [execution("a")]), ("UnprocessedQueryExecutionIds", [unprocessed])]
    outcome = load(ledger, json.dumps(dict(order(lists)), indent=4))
    assert counts(outcome) == (1, 0, 1)
    assert "left b unprocessed" in str(outcome.rejections[0])

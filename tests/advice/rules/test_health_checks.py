import pytest

from lakebill.advice.rules.health_checks import health_checks

DAY = 86_400


def every(estate, seconds, text, **fields):
    for at in range(-DAY // 2, DAY // 2, seconds):
        estate.query(text, at=at, cpu_seconds=0.01, **{"gb": 0, "user_name": "pool"} | fields)


def test_two_checks_are_one_finding_priced_by_a_replay(estate):
    every(estate, 300, "SELECT 1")
    every(estate, 420, "select 'alive' as status")
    every(estate, DAY // 4, "select * from orders", gb=1)

    [found] = estate.findings(health_checks, plan="snowflake")

    # Awake all day at USD 3 an hour, where four wakings of ten minutes would do.
    assert float(found.monthly_saving) == pytest.approx(30 * 3 * (24 - 4 / 6), rel=0.01)
    assert found.evidence[0] == "SELECT ? runs 288 times a day, as pool."
    assert found.frees_capacity == 0


def test_with_nothing_else_to_run_the_whole_bill_is_saved(estate):
    every(estate, 300, "SELECT 1")

    [found] = estate.findings(health_checks, plan="snowflake")

    assert float(found.monthly_saving) == pytest.approx(30 * 3 * 24, rel=0.01)


def test_a_warehouse_that_real_work_keeps_awake_is_left_alone(estate):
    every(estate, 300, "SELECT 1")
    every(estate, 400, "select * from orders", gb=1)

    assert estate.findings(health_checks, plan="snowflake") == []


def test_a_query_answered_from_metadata_is_not_a_health_check(estate):
    every(estate, 300, "select count(*) from orders")

    assert estate.findings(health_checks, plan="snowflake") == []


def test_it_does_not_apply_where_nothing_suspends(estate):
    every(estate, 300, "SELECT 1")

    assert "suspends" in estate.advice(health_checks, plan="cluster").not_run["health_checks"]

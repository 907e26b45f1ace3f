"""The rules that read how hard a query worked."""

from uuid import uuid4

import pytest

from lakebill import meter
from lakebill.advice import Estate
from lakebill.advice.advising import advise_on
from lakebill.advice.rules.heavy_compute import heavy_compute
from lakebill.advice.rules.join_fan_out import join_fan_out
from lakebill.advice.rules.long_queues import long_queues
from lakebill.advice.rules.skewed_stage import skewed_stage
from lakebill.advice.rules.spill_to_disk import spill_to_disk
from lakebill.connections.trino import Trino
from lakebill.ledger import Selection
from tests.estate import GB

JOIN = "select count(*) from a join b using (k)"


def run(estate, name, text=JOIN, times=3, **figures):
    for _ in range(times):
        estate.tile(name, text, **figures)


def subjects(estate, rule):
    return [finding.subject for finding in estate.findings(rule)]


def test_fan_out(estate):
    run(estate, "squared", scanned_rows=10**5, joined_rows=10**9)
    run(estate, "one_to_one", scanned_rows=10**9, joined_rows=10**9)
    run(estate, "small_spine", scanned_rows=400, joined_rows=40_000)
    run(estate, "run_twice", times=2, scanned_rows=10**5, joined_rows=10**9)

    [found] = estate.findings(join_fan_out)

    assert (found.subject, found.monthly_saving) == ("tile squared", None)
    assert "buys time rather than money" in found.evidence[1]


def test_skew(estate):
    def stage(name, typical, slowest, wall):
        figures = {"typical_task_seconds": typical, "slowest_task_seconds": slowest}
        run(estate, name, wall_seconds=wall, **figures)

    stage("hot_key", 2, 50, 60)
    stage("even", 45, 50, 60)
    stage("brief", 0.1, 3, 4)
    stage("not_what_it_waits_for", 2, 50, 600)

    assert subjects(estate, skewed_stage) == ["tile hot_key"]


def test_spill(estate):
    run(estate, "sorts_everything", spilled_bytes=GB)
    run(estate, "a_little", gb=100, spilled_bytes=GB)
    run(estate, "once", times=1, spilled_bytes=90 * GB)
    run(estate, "once", spilled_bytes=0)

    assert subjects(estate, spill_to_disk) == ["tile sorts_everything"]


def test_heavy_compute_needs_peers_and_a_cause(estate):
    run(estate, "parses", "select regexp_extract(x, 'a') from t", cpu_seconds=500)
    assert subjects(estate, heavy_compute) == []

    for peer in range(12):
        run(estate, f"peer{peer}")
    run(estate, "large", gb=500, cpu_seconds=1_000)
    run(estate, "brief", gb=0.001, cpu_seconds=5)
    run(estate, "plain", "select x from t", cpu_seconds=500)
    run(estate, "named_already", cpu_seconds=500, scanned_rows=10**5, joined_rows=10**9)

    [found] = estate.findings(heavy_compute)

    assert found.subject == "tile parses"
    assert found.steps == ["It parses text on every run: store the parsed values as columns."]


def test_queueing_names_the_pool_the_hour_and_who_fills_it(estate):
    for at in (day * 86_400 + minute * 60 for day in range(3) for minute in range(8)):
        estate.tile("waits", at=at, pool="bi", queued_seconds=40, wall_seconds=45)
        estate.query(at=at, pool="bi", queued_seconds=0, cpu_seconds=900, tags=["job=export"])
        estate.tile("long", at=at, pool="etl", queued_seconds=40, wall_seconds=900)
        estate.tile("brief", at=at, pool="api", queued_seconds=2, wall_seconds=2.1)
        estate.tile("outage", at=at % 86_400, pool="adhoc", queued_seconds=40, wall_seconds=45)

    [found] = estate.findings(long_queues)

    assert found.subject == "pool bi"
    assert "12:00 UTC. The busiest in it: job export, tile waits." in found.evidence[1]


def test_a_history_without_the_figure_is_not_a_clean_bill(estate):
    run(estate, "athena", source="athena", cpu_seconds=None)

    reasons = estate.advice(join_fan_out, skewed_stage, spill_to_disk, heavy_compute).not_run

    assert ["this history lacks" in reason for reason in reasons.values()] == [True] * 4


@pytest.mark.stack
def test_fan_out_is_found_in_what_trino_really_reports(running_stack):
    name, own = f"advice_{uuid4().hex[:8]}", Trino(running_stack)
    own.run(f"CREATE SCHEMA {name}")
    try:
        own.run(f"""
            CREATE TABLE {name}.lines AS
            SELECT n AS line, n % 2 AS store FROM UNNEST(sequence(1, 5000)) AS numbers(n)""")
        with meter.record(running_stack, name) as recorded:
            for key in ("store", "line") * 3:
                tags = [recorded.tag, f"tile={key}"]
                Trino(running_stack, schema=name, source="test", tags=tags).run(
                    f"SELECT max(a.line + b.line) FROM lines a JOIN lines b ON a.{key} = b.{key}"
                )
    finally:
        own.run(f"DROP SCHEMA {name} CASCADE")

    found = advise_on(Estate(running_stack, Selection(run=name)), [join_fan_out], min_saving=0)

    [finding] = found.findings
    assert finding.subject == "tile store"
    assert "one join puts out 12,500,000" in finding.evidence[0]

"""A measurement from recorded queries, with a stand-in for Trino's planner and statistics."""

from types import SimpleNamespace

import pytest

from lakebill.gate import readings
from lakebill.units import utc_now
from tests.estate import NOON, dbt, node

MODEL = "model.shop.orders"
STATISTICS = SimpleNamespace(columns=[("row_count", "double")], rows=[[40.0]])


@pytest.fixture
def measure(estate, monkeypatch):
    monkeypatch.setattr(readings.estimate, "meter_recorded", lambda *arguments: None)
    monkeypatch.setattr(readings, "Trino", lambda _: SimpleNamespace(run=lambda sql: STATISTICS))
    manifest = estate.manifest(
        node(MODEL), node("seed.shop.rates"), sources=dict([node("source.shop.events")])
    )

    def measure(sql, *tables):
        reads = {f"lake.marts.{table}": 1 for table in tables}
        now, run_id = (utc_now() - NOON).total_seconds(), estate.run("build")
        estate.query(dbt(MODEL, sql), at=now, run_id=run_id, reads=reads)
        found = readings.Readings(estate.settings(), manifest, "marts")
        found.add(run_id)
        return found.measurement({}, [], None, no_requests=None)

    return measure


def test_a_seed_is_code_so_its_growth_is_not_the_datas(measure):
    measured = measure("select * from events, rates", "events", "rates")

    assert measured.found.items["model orders"].reads.keys() == {"events", "rates"}
    assert measured.found.source_rows == {"events": 40}


@pytest.mark.parametrize(
    ("condition", "is_named"),
    [("at < now()", True), ("at < localtime", True), ("now = 'current_date'", False)],
)
def test_an_item_that_reads_the_clock_is_named(measure, condition, is_named):
    notes = measure(f"select * from events where {condition}", "events").notes

    assert any("read the clock, such as model orders" in note for note in notes) == is_named

"""A measurement from recorded queries, with a stand-in for Trino's planner and statistics."""

from types import SimpleNamespace

import pytest

from lakebill.gate import readings
from lakebill.units import utc_now
from tests.estate import GB, NOON, dbt, node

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


def test_nodes_that_share_a_name_are_measured_apart(measure, estate):
    names = {
        "model.shop.orders": "model orders",
        "model.ads.orders": "model ads.orders",
        "test.shop.margin_over_0.2.5c9e7a01d3": "test shop.margin_over_0.2.5c9e7a01d3",
        "test.shop.margin_over_0.5": "test shop.margin_over_0.5",
        "test.ads.not_null_orders_id.81b0c4f2aa": "test not_null_orders_id",
    }
    nodes = [node(node_id, package_name=node_id.split(".")[1]) for node_id in names]
    manifest = estate.manifest(*nodes, metadata={"project_name": "shop"})
    now, run_id = (utc_now() - NOON).total_seconds(), estate.run("build")
    for gb, node_id in enumerate(names, 1):
        estate.query(dbt(node_id, "select 1"), at=now, run_id=run_id, gb=gb)
    found = readings.Readings(estate.settings(), manifest, "marts")
    found.add(run_id)

    items = found.measurement({}, [], None, no_requests=None).found.items

    assert {name: item.scanned_bytes for name, item in items.items()} == {
        **{name: gb * GB for gb, name in enumerate(names.values(), 1)},
        "model orders (full)": None,
        "model ads.orders (full)": None,
    }

import pytest

from lakebill.advice.rules.needless_refreshes import needless_refreshes
from tests.estate import dbt

HOUR, HOURS = 3_600, 15 * 24


def build(
    estate, name, source, *, every=1, until=HOURS, minute=0, reads=None, kind="model", **fields
):
    for hour in range(0, until, every):
        estate.query(
            dbt(f"{kind}.shop.{name}", f"create table {name} as select * from {source}"),
            at=hour * HOUR + minute * 60,
            gb=100,
            reads=reads or {f"lake.marts.{source}": 100},
            **{"statement_type": "create_table_as", "output_table": f"lake.marts.{name}"} | fields,
        )


def read(estate, table, every):
    for hour in range(0, HOURS, every):
        estate.tile(table, at=hour * HOUR + 1_800, reads={f"lake.marts.{table}": 1})


def test_a_weekly_report_slows_the_whole_chain_that_feeds_it(estate):
    build(estate, "orders", "raw")
    build(estate, "customers", "orders", minute=5)
    build(estate, "report", "customers", minute=10)
    read(estate, "report", every=168)

    [found] = estate.findings(needless_refreshes)

    assert found.subject == "model orders"
    assert found.steps[0].startswith("Build model orders, model customers, model report weekly")
    assert "360 times, every 60 minutes" in found.evidence[2]
    assert "3 builds reached a reader" in found.evidence[0]
    assert float(found.monthly_saving / found.monthly_cost) == pytest.approx(1 - 3.14 / 360, 1e-3)


def test_a_table_keeps_the_pace_of_its_most_frequent_reader(estate):
    build(estate, "orders", "raw")
    build(estate, "live", "orders", minute=5)
    build(estate, "report", "orders", minute=5)
    read(estate, "live", every=1)
    read(estate, "report", every=24)

    [found] = estate.findings(needless_refreshes)

    assert found.steps[0].startswith("Build model report daily")


def test_an_incremental_build_still_reads_all_the_new_rows(estate):
    reads = {"lake.marts.raw": 40, "lake.marts.orders": 60}
    build(estate, "orders", "raw", reads=reads, statement_type="merge")
    read(estate, "orders", every=24)

    [found] = estate.findings(needless_refreshes)

    assert float(found.monthly_saving / found.monthly_cost) == pytest.approx(0.6 * 0.956, 1e-2)


def test_near_misses(estate):
    build(estate, "twice_per_read", "raw", every=12)
    read(estate, "twice_per_read", every=24)
    build(estate, "history", "raw", kind="snapshot")
    read(estate, "history", every=24)
    build(estate, "appended", "raw", statement_type="insert")
    read(estate, "appended", every=24)
    build(estate, "read_once", "raw")
    read(estate, "read_once", every=HOURS)
    build(estate, "feeds_the_unknown", "raw")
    build(estate, "unknown", "feeds_the_unknown", minute=5)
    read(estate, "feeds_the_unknown", every=24)
    build(estate, "office_hours", "raw")
    for day in range(15):
        for hour in range(5):
            at = (day * 24 + hour) * HOUR + 60
            estate.tile("office", at=at, reads={"lake.marts.office_hours": 1})
    build(estate, "slowed_already", "raw", until=HOURS // 2)
    build(estate, "slowed_already", "raw", every=24)
    read(estate, "slowed_already", every=24)
    for name, source in (("ping", "pong"), ("pong", "ping")):
        build(estate, name, source)
        read(estate, name, every=24)

    assert estate.findings(needless_refreshes) == []

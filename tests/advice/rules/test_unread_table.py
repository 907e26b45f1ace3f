import pytest

from lakebill.advice.rules.unread_table import unread_table
from tests.estate import GB, NOON, dbt, node

DAY = 86_400


def build(estate, name, source="raw", days=range(31), kind="model", **fields):
    for day in days:
        estate.query(
            dbt(f"{kind}.shop.{name}", f"create table {name} as select * from {source}"),
            at=day * DAY,
            gb=100,
            reads={f"lake.marts.{source}": 100},
            **{"statement_type": "create_table_as", "output_table": f"lake.marts.{name}__dbt_tmp"}
            | fields,
        )


def store_100_gib(estate):
    held = {"audit_id": "a", "audited_at": NOON, "prefix": "s3://lake", "class": "current"}
    held |= {"namespace": "marts", "table_name": "old", "objects": 1, "size_bytes": 100 * 2**30}
    estate.ledger.add("storage", [held])


def subjects(estate):
    return sorted(finding.subject for finding in estate.findings(unread_table))


def test_its_builds_tests_and_storage_are_saved(estate):
    build(estate, "old")
    estate.manifest(node("model.shop.old"), node("test.shop.check", ["model.shop.old"]))
    for day in range(31):
        estate.query(dbt("test.shop.check"), at=day * DAY + 9, gb=20, reads={"lake.marts.old": 20})
    store_100_gib(estate)

    [found] = estate.findings(unread_table)

    assert found.subject == "model old"
    assert float(found.monthly_saving) == pytest.approx(30 * 120 * GB * 5e-12 + 2.3)


def test_a_table_that_feeds_only_unread_ones_is_unread_too(estate):
    build(estate, "shared")
    build(estate, "staging", "shared")
    build(estate, "old", "staging")
    build(estate, "live", "shared")
    estate.query(at=3 * DAY, reads={"lake.marts.live": 1})

    assert subjects(estate) == ["model old", "model staging"]


def test_a_table_with_any_sign_of_use_is_left_alone(estate):
    used = ("once", "behind_a_view", "shard_1", "cached", "renamed", "feeds_new", "exposed")
    used += ("exported", "aliased")
    for name in ("old", *used):
        build(estate, name)
    estate.query(at=DAY, reads={"LAKE.marts.Once": 1})
    for day, table in enumerate(["behind_a_view", "since_changed"]):
        estate.query("select * from a_view", at=day * DAY, reads={f"lake.marts.{table}": 1})
    estate.query("select * from shards", reads={"lake.marts.shard_*": 1})
    estate.query("select * from marts.cached", gb=0, cache_hit=True)
    estate.query("alter table renamed rename to live", gb=0)
    build(estate, "copy", "exported", output_table="postgres.crm.copy")
    estate.query("select * from aliased", reads={"lake_cached.marts.aliased": 1})
    build(estate, "new", "feeds_new", range(25, 31))
    estate.manifest(
        node("model.shop.exposed"),
        node("model.shop.v", ["model.shop.exposed"], config={"materialized": "view"}),
        exposures=dict([node("exposure.shop.feed", ["model.shop.v"])]),
    )

    assert subjects(estate) == ["model old"]


def test_new_stopped_failing_and_irreplaceable_tables_are_left_alone(estate):
    build(estate, "old")
    build(estate, "new", days=range(10, 31))
    build(estate, "stopped", days=range(15))
    build(estate, "failing", state="failed")
    build(estate, "history", kind="snapshot")
    build(estate, "stored_failures", kind="test")
    for day in range(31):
        estate.query(at=day * DAY, gb=0, statement_type="insert", output_table="lake.marts.log")

    assert subjects(estate) == ["model old"]


def test_it_waits_for_a_month_of_history_that_names_tables(estate):
    build(estate, "old", days=range(29))
    assert "30 days" in estate.advice(unread_table).not_run["unread_table"]

    for day in range(31):
        estate.query("select * from somewhere", at=day * DAY)
    assert "the tables that each query read" in estate.advice(unread_table).not_run["unread_table"]


def test_the_storage_that_an_audit_found_is_saved_once_for_all_catalogs(estate):
    for catalog in ("lake", "lake_cached"):
        for day in range(31):
            estate.query(
                f"create table {catalog}.marts.old as select * from raw",
                at=day * DAY,
                gb=0,
                reads={f"{catalog}.marts.raw": 0},
                statement_type="create_table_as",
                output_table=f"{catalog}.marts.old",
            )
    store_100_gib(estate)

    savings = [found.monthly_saving for found in estate.findings(unread_table)]

    assert len(savings) == 2
    assert float(sum(savings)) == pytest.approx(2.3, abs=0.01)

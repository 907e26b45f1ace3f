from pathlib import Path
from xml.etree import ElementTree

import pytest

from lakebill.errors import LakebillError
from lakebill.gate import caches
from lakebill.settings import load_settings

pytestmark = pytest.mark.stack


def test_the_baseline_has_three_meters_for_each_build_apart(first_baseline, shop):
    items = first_baseline["items"]

    assert set(items) == {
        *(
            f"model {name}{build}"
            for name in ("stg_events", "orders", "totals")
            for build in ("", " (full)")
        ),
        "test unique_orders_id",
        "tile latest_day",
    }
    assert (
        items["model orders (full)"]["scanned_bytes"] > 4 * items["model orders"]["scanned_bytes"]
    )
    assert items["tile latest_day"]["logical_bytes"] == 1_000 * 3 * 8
    assert items["tile latest_day"]["requests"] > 0
    assert items["model totals"]["team"] == "sales"
    assert first_baseline["source_rows"] == {f"{shop.source}.events": 6_000}
    assert not (shop.folder / "target").exists()


def test_a_wider_column_list_fails_though_small_files_hide_it(shop):
    shop.edit("sql/tiles/latest_day.sql", "as amount", "as amount, max(note)")

    verdict = shop.gate("--comment", "comment.md", "--junit", "junit.xml")

    [moved] = [item for item in verdict["items"].values() if item["status"] != "same"]
    assert (moved["name"], moved["fails"]) == ("tile latest_day", True)
    assert moved["grew"] == ["logical_bytes"]
    edited = [n for n, i in verdict["items"].items() if i["before"]["code"] != i["after"]["code"]]
    assert edited == ["tile latest_day"]
    comment = Path("comment.md").read_text()
    assert "it now reads note of orders" in comment
    assert "4242" not in comment
    assert ElementTree.parse("junit.xml").getroot().attrib == {"tests": "8", "failures": "1"}


def test_requests_are_not_counted_on_a_catalog_that_caches(shop):
    reason = caches.why_not_counted(load_settings(), shop.source, "lake_cached")

    assert "has a cache on" in reason


def test_a_missing_catalog_is_named_before_anything_is_built(shop, running_stack, monkeypatch):
    monkeypatch.setenv("LAKEBILL_STATE_DIR", "no lab")
    monkeypatch.setenv("LAKEBILL_TRINO_URL", running_stack.trino_url)

    with pytest.raises(LakebillError, match="need the Iceberg catalog 'lake'"):
        shop.gate()


def test_a_model_that_would_leave_the_scratch_schema_is_not_built(shop):
    macro = shop.folder / "macros/schema.sql"
    macro.parent.mkdir()
    macro.write_text(f"{{% macro generate_schema_name(a, b) %}}{shop.source}{{% endmacro %}}")
    try:
        with pytest.raises(LakebillError, match="not in the scratch schema, so nothing was run"):
            shop.gate()
    finally:
        macro.unlink()

    assert ("orders",) not in shop.trino.run(f"SHOW TABLES FROM {shop.source}").rows

"""The gate never cries wolf, and never sleeps through one."""

import subprocess

import pytest

pytestmark = pytest.mark.accept

ORDERS, TOTALS, TILE = "models/orders.sql", "models/totals.sql", "sql/tiles/latest_day.sql"

# The file, its old and new text, an item that must fail, and part of the cause given for it.
REGRESSIONS = {
    "a tile's filter stops pruning": (
        *(TILE, "day = date", "day + store_id * interval '0' day = date"),
        *("tile latest_day", "Its SQL changed"),
    ),
    "a wider column list": (
        *(TOTALS, "as amount", "as amount, max(note) as note"),
        *("model totals", "it now reads note of orders"),
    ),
    "an incremental filter is lost": (
        *(ORDERS, "if is_incremental()", "if false"),
        *("model orders", "Its SQL changed"),
    ),
    "a merge is unbounded": (
        *(ORDERS, "incremental_predicates", "incremental_predicatez"),
        *("model orders", "Its SQL changed"),
    ),
    "a test covers all history": (
        *("models/schema.yml", "day >=", "day <="),
        *("test unique_orders_id", "Its SQL changed"),
    ),
    "a variable widens a window": (
        *("dbt_project.yml", "window_days: 1", "window_days: 4"),
        *("model totals", "Its SQL changed"),
    ),
    "partitioning is dropped": (
        *(ORDERS, "array['day']", "array[]"),
        *("tile latest_day", "Upstream, model orders changed"),
    ),
    "partitions shatter into small files": (
        *(ORDERS, "array['day']", "array['day', 'store_id']"),
        *("model orders (full)", "Its SQL changed"),
    ),
    "a view blocks the filter": (
        *("models/stg_events.sql", "id, day,", "id, max(day) over (partition by id) as day,"),
        *("model orders", "Upstream, model stg_events changed"),
    ),
    "a hook scans the source": (
        *(
            TOTALS,
            '"replace"',
            '"replace", post_hook="select max(note) from {{ ref(\'orders\') }}"',
        ),
        *("model totals", "it now reads note of orders"),
    ),
}


def statuses(verdict):
    return {name: item["status"] for name, item in verdict["items"].items()}


def git(*arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize("regression", REGRESSIONS)
def test_a_one_line_regression_fails_and_is_named(shop, regression):
    *edit, culprit, cause = REGRESSIONS[regression]
    shop.edit(*edit)

    item = shop.gate()["items"][culprit]

    assert (item["status"], item["fails"]) == ("grew", True)
    assert cause in item["cause"]


def test_a_selected_model_that_escapes_the_meter_fails(shop):
    shop.edit(TOTALS, '"replace"', '"replace", client_tags=["own"]')

    verdict = shop.gate("--select", "orders+", "--exclude", "resource_type:test")

    assert statuses(verdict) == {
        "model orders": "same",
        "model orders (full)": "same",
        "model totals": "unmeasured",
        "model totals (full)": "unmeasured",
    }


@pytest.mark.parametrize("warm", [False, True] * 10)
def test_unchanged_code_passes(shop, warm, monkeypatch, tmp_path):
    """Cold starts from an empty ledger. Warm has just read the source through Trino's cache."""
    if warm:
        shop.trino.run(f"SELECT max(note) FROM lake_cached.{shop.source}.events")
    else:
        monkeypatch.setenv("LAKEBILL_LEDGER", str(tmp_path))

    verdict = shop.gate()

    assert (verdict["passed"], set(statuses(verdict).values())) == (True, {"same"})


def test_moving_data_is_not_blamed_on_the_code(shop):
    """Last, since it leaves the source larger."""
    git("init")
    git("add", ".")
    git("commit", "-m", "Open the shop")
    shop.add_events(6_001, 9_000)

    by_baseline = shop.gate()
    (shop.folder / TOTALS).rename(shop.folder / "models/store_totals.sql")
    shop.edit(TILE, "day = date", "day <= date")
    by_ref = shop.gate("--against", "HEAD")

    assert by_baseline["passed"]
    assert "6,000 to 9,000 rows" in by_baseline["items"]["tile latest_day"]["cause"]
    assert {name: status for name, status in statuses(by_ref).items() if status != "same"} == {
        "model store_totals": "renamed",
        "model store_totals (full)": "renamed",
        "tile latest_day": "grew",
    }

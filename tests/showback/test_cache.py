"""The cache may change how long a report takes, and nothing else."""

import os
import shutil

import duckdb

from lakebill import showback
from lakebill.attribution import cache
from lakebill.ledger import Ledger
from tests.estate import NOON, dbt, node

DAY = 86_400


def teams(estate):
    report = showback.top(showback.Spend(estate.settings()), "team")
    return {row.name: (row.queries, row.requests and row.requests["GET"]) for row in report.rows}


def cached(estate, table):
    return set(estate.ledger.cache_dir.glob(f"*/{table}/*.parquet"))


def test_every_change_shows_at_once_and_rebuilds_only_what_it_touches(estate):
    first = estate.query(dbt("model.shop.orders"))
    estate.manifest(node("model.shop.orders", meta={"team": "retail"}))
    assert teams(estate) == {"retail": (1, None)}

    totals = cached(estate, "totals")
    estate.manifest(node("model.shop.orders", meta={"team": "retail"}), metadata={"run": 2})
    estate.query(dbt("model.shop.orders"), at=5 * DAY)
    assert teams(estate) == {"retail": (2, None)}
    assert len(cached(estate, "totals") - totals) == 1

    labels = cached(estate, "labels")
    estate.write("cost/owners.toml", '[[owners]]\nteam = "finance"\nmodels = "*"')
    late = {"meter": "trace", "request_id": "r", "made_at": NOON, "operation": "GET"}
    estate.ledger.add("requests", [late | {"query_id": first, "requests": 3}])
    assert teams(estate) == {"finance": (2, 3)}
    assert cached(estate, "labels") == labels

    shutil.rmtree(estate.ledger.cache_dir)
    assert teams(estate) == {"finance": (2, 3)}


def test_a_cache_file_cut_short_is_made_again(estate):
    estate.query(tags=["team=ops"])
    teams(estate)
    for path in estate.ledger.cache_dir.rglob("*.parquet"):
        os.truncate(path, 100)
    assert teams(estate) == {"ops": (1, None)}


def test_a_cache_damaged_within_is_named_and_removed(estate, lakebill):
    estate.query(tags=["team=ops"])
    estate.save()
    clean = lakebill("top").stdout
    for path in estate.ledger.cache_dir.rglob("*.parquet"):
        path.write_bytes(b"PAR1" + b"?" * 100 + b"PAR1")
    failed = lakebill("top")
    assert failed.returncode == 2 and "was damaged, and is now removed" in failed.stderr
    assert lakebill("top").stdout == clean != ""


def test_a_ledger_that_cannot_be_written_is_still_reported(estate, monkeypatch):
    estate.query(tags=["team=ops"])
    estate.save()
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert teams(estate) == {"ops": (1, None)}
    assert not estate.ledger.cache_dir.exists()


def test_odd_characters_in_the_folder_and_in_names_stay_text(estate, tmp_path):
    estate.ledger = Ledger(tmp_path / "it's [a] {sums}* day=1")
    estate.query(tags=["team=o'ps $1 {totals}", "it's=%"], reads={"a'b.c": 1})
    spend = showback.Spend(estate.settings())
    assert [row.name for row in showback.top(spend, "tag:it's").rows] == ["%"]
    assert showback.trace(spend, "o'ps $1 {totals}").tables[0].name == "a'b.c"


def test_a_file_that_another_report_has_written_is_not_replaced_under_it(tmp_path):
    path = tmp_path / "totals.0a.parquet"
    for builder in ("first", "second"):
        cache.keep(duckdb.sql(f"SELECT '{builder}'"), path)
    assert duckdb.read_parquet(str(path)).fetchall() == [("first",)]

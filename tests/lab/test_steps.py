"""The whole lab on the real servers, at the small size."""

import csv
import json
import shutil
import subprocess
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path
from uuid import uuid4

import pytest

from lakebill.connections.catalog import open_catalog
from lakebill.connections.store import s3_bucket
from tests.lab.runner import ROOT, LabRunner

pytestmark = pytest.mark.stack


def project_files():
    folders = ("models", "seeds", "macros", "data_tests", "sql", "chapters", "scripts", "cost")
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths if path.suffix != ".pyc"}


@pytest.fixture(scope="module")
def work_dir(running_stack):
    return (ROOT / running_stack.work_dir).resolve()


@pytest.fixture(scope="module")
def lab(running_stack, work_dir):
    state_dir = (ROOT / running_stack.state_dir).resolve()
    return LabRunner(
        {"LAKEBILL_STATE_DIR": str(state_dir), "LAKEBILL_LAB__WORK_DIR": str(work_dir)}
    )


@pytest.fixture(scope="module")
def unproven_file(running_stack):
    """What an interrupted CREATE TABLE can leave: data, and no metadata to say whose it was."""
    bucket = s3_bucket(running_stack.catalog_properties, "lake")
    as_trino_names_it = f"20260105_060000_00012_k3x9a-{uuid4()}.parquet"
    key = f"warehouse/start/interrupted-{uuid4().hex}/data/{as_trino_names_it}"
    bucket.put(key, b"PAR1")
    yield
    bucket.delete(key)


@pytest.fixture(scope="module")
def result(lab, work_dir, unproven_file):
    attendees_edit = work_dir / "models/mine.sql"
    attendees_edit.parent.mkdir(parents=True, exist_ok=True)
    attendees_edit.write_text("select 1")
    files_before = project_files()

    result = lab.json("lab")

    assert project_files() == files_before
    assert attendees_edit.read_text() == "select 1"
    return result


def test_every_fix_gives_the_same_answer_from_far_fewer_bytes(result):
    falls = {
        one["name"]: one["before_bytes"] / one["after_bytes"] for one in result["optimisations"]
    }

    assert all(one["same_answer"] for one in result["optimisations"])
    assert len(falls) == 6
    assert min(falls.values()) > 2, falls
    assert falls["tile aggregated"] > 5 * falls["tile pruned"]


def test_after_the_sweep_and_an_optimised_day_only_the_unproven_file_is_ownerless(result, lab):
    ownerless = lab.json("storage")["classes"]["ownerless"]

    assert (ownerless["objects"], ownerless["bytes"]) == (1, len(b"PAR1"))


def test_each_optimisation_has_valid_focus_rows_that_cost_less_than_the_last(result, work_dir):
    totals = []
    for scenario in ("start", "pruned", "aggregated", "windowed", "optimised"):
        path = work_dir / f"focus/{scenario}.athena.csv"
        lint = subprocess.run([Path(sys.executable).with_name("focus-toolkit"), "validate", path])
        assert lint.returncode == 0
        rows = csv.DictReader(path.read_text().splitlines())
        totals.append(sum(Decimal(row["EffectiveCost"]) for row in rows))

    assert totals == sorted(set(totals), reverse=True)
    assert totals[0] == Decimal(result["month"]["before"])
    assert totals[-1] == Decimal(result["month"]["after"])


def test_only_filters_on_a_stored_column_prune(result, lab):
    read = Counter()
    for (run, _, _), size in lab.scanned_bytes().items():
        if run.startswith("start/shape/"):
            read[run.removeprefix("start/shape/")[0]] += size

    pruning = {number for number, size in read.items() if size < max(read.values()) / 2}
    assert (len(read), pruning) == (7, {"1", "2", "6", "7"})


def test_steps_can_be_repeated_and_read_the_same_bytes(result, lab):
    first = lab.scanned_bytes()

    again = lab("lab", 2, 1)

    assert again.returncode == 0, again.stderr
    assert "model fct_sales_line" in again.stdout
    assert "test unique_fct_sales_line_line_id" in again.stdout
    second = lab.scanned_bytes()
    # dbt lists the schemas, and there is one more than the first time.
    listing = ("start/daily/build", "other", "dbt, outside any node")
    assert second.pop(listing) - first.pop(listing) < 100
    assert second == pytest.approx(first, rel=0.01)


def test_waste_of_every_class_is_planted_again_and_must_be_swept_again(result, lab, running_stack):
    assert lab("lab", 1).returncode == 0

    classes = lab.json("storage")["classes"]
    notebook = json.loads((ROOT / running_stack.state_dir / "notebook.json").read_text())

    assert 7 not in notebook["steps_done"]
    for name in ("current", "history", "metadata", "orphan", "ownerless", "raw", "other"):
        assert classes[name]["bytes"] > 0, name


def test_the_sweep_deletes_nothing_if_a_table_cannot_be_read(result, lab, running_stack):
    assert lab("lab", 1).returncode == 0
    ownerless = lab.json("storage")["classes"]["ownerless"]
    catalog = open_catalog(running_stack)
    catalog.create_namespace_if_not_exists("unreadable")
    refunds = catalog.load_table("raw.refunds").scan(limit=1).to_arrow()
    table = catalog.create_table("unreadable.refunds", refunds.schema)
    table.append(refunds)
    table.io.delete(table.current_snapshot().manifest_list)
    try:
        refused = lab("lab", 7)
    finally:
        catalog.drop_table("unreadable.refunds")
        catalog.drop_namespace("unreadable")

    assert refused.returncode == 1
    assert "unreadable.refunds" in refused.stderr
    assert lab.json("storage")["classes"]["ownerless"]["bytes"] >= ownerless["bytes"] > 0


def test_the_gate_names_a_tile_that_stopped_using_the_aggregate(result, lab, project_copy):
    tile = "sql/tiles/uk_store_week.sql"
    shutil.copy(tile, f"chapters/02_serve_an_aggregate/{tile}")

    gate = lab("gate", "--json", cwd=project_copy)

    assert gate.returncode == 1, gate.stderr
    changed = [item for item in json.loads(gate.stdout)["items"] if item["status"] != "same"]
    assert [(item["name"], item["status"]) for item in changed] == [("tile uk_store_week", "grew")]

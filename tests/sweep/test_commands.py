"""`lakebill storage` and `lakebill sweep`, on catalogs from PyIceberg's own configuration."""

import json
import os
from decimal import Decimal

import pytest
import strictyaml
from pyiceberg import catalog as pyiceberg_catalog
from pyiceberg.utils.config import Config
from typer.testing import CliRunner

from lakebill.cli import app
from lakebill.errors import LakebillError
from lakebill.sweep.plan_file import read_plan
from tests.lakes.fixtures import lake_settings
from tests.lakes.lake import Lake


@pytest.fixture
def two_catalogs(local_lake, tmp_path, monkeypatch):
    settings = lake_settings(tmp_path / "second", local_lake.prefix)
    second = Lake(settings.model_copy(update={"catalog": "second"}))
    catalogs = {
        "scratch": local_lake.settings.catalog_properties,
        "second": settings.catalog_properties,
    }
    (tmp_path / ".pyiceberg.yaml").write_text(
        strictyaml.as_document({"catalog": catalogs}).as_yaml()
    )
    for name in [name for name in os.environ if name.startswith("LAKEBILL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYICEBERG_HOME", str(tmp_path))
    monkeypatch.setattr(pyiceberg_catalog, "_ENV_CONFIG", Config())
    monkeypatch.chdir(tmp_path)
    return local_lake, second


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def test_storage_prices_every_class_and_adds_up(two_catalogs):
    first, second = two_catalogs
    first.create("t"), second.create("u")
    first.put("ns/t/data/stray.parquet", bytes(2**20))
    alone = run("storage", "--catalog", "scratch", "--json")
    assert alone["classes"]["ownerless"]["objects"] == 5
    # A 1,024th of a GiB, at S3 Standard's USD 0.023.
    assert Decimal(alone["classes"]["orphan"]["monthly_cost"]) == Decimal("0.000022460938")
    for groups in (alone["classes"].values(), alone["namespaces"], alone["tables"]):
        for figure in ("objects", "bytes", "monthly_cost"):
            assert sum(Decimal(each[figure]) for each in groups) == Decimal(alone["total"][figure])

    both = run("storage", "--catalog", "scratch", "--catalog", "second", "--limit", "1")
    assert "Tables: 2" in both and "scratch.ns.t" in both and "(1 more)" in both


def test_a_sweep_from_plan_to_purge(two_catalogs):
    first, second = two_catalogs
    orphan = first.orphan(first.create("t"))
    second.create("u")
    kept = first.files() - {orphan}
    options = ("--catalog", "scratch", "--catalog", "second", "--sole-owner")
    assert "within the grace period" in run("sweep", *options)
    plan = run("sweep", *options, "--grace", "0s", "--json")
    assert (plan["objects"], plan["bytes"], plan["refused"]) == (1, 5, None)
    with pytest.raises(LakebillError, match="--catalog differs"):
        run("sweep", "--apply", plan["plan"], "--catalog", "scratch")
    with pytest.raises(LakebillError, match="--inventory is for making a plan"):
        run("sweep", "--apply", plan["plan"], "--inventory", "manifest.json")
    with pytest.raises(LakebillError, match="only one of"):
        run("sweep", "--apply", plan["plan"], "--purge", plan["plan"])
    assert "Nothing is freed" in run("sweep", "--apply", plan["plan"], *options)
    assert run("sweep", "--purge", plan["plan"], "--json")["freed_bytes"] == 5
    assert first.files() == kept


def test_a_refusal_exits_1_and_a_catalog_that_will_not_open_exits_2(two_catalogs, lakebill):
    refusal = run("sweep", "--catalog", "scratch", "--json", exit_code=1)
    assert refusal["plan"] is None and "lists no table" in refusal["refused"]
    result = lakebill("sweep", "--catalog", "mistyped", "--json")
    assert result.returncode == 2
    assert "Cannot open the catalog 'mistyped'" in json.loads(result.stdout)["error"]


def test_a_malformed_pyiceberg_configuration_is_named_without_its_secrets(lakebill, tmp_path):
    (tmp_path / ".pyiceberg.yaml").write_text("catalog:\n  prod: {token: hunter2}\n")
    result = lakebill("storage", env={"PYICEBERG_HOME": str(tmp_path)})
    assert result.returncode == 2
    assert "line 2 of .pyiceberg.yaml" in result.stderr and "hunter2" not in result.stderr


FORMAT_1 = """{
  "format_version": 1,
  "id": "20261004T120000-0a1b2c3d",
  "prefix": "s3://lake",
  "catalogs": ["prod"],
  "sole_owner": false,
  "planned_at": "2026-10-04T12:00:00",
  "grace_seconds": 604800.0,
  "objects": [
    {"uri": "s3://lake/t/data/a.parquet", "size_bytes": 5, "modified_at": "2026-09-01T00:00:00",
     "kind": "orphan", "folder": "s3://lake/t"}
  ]
}"""


def test_a_plan_of_format_1_opens(tmp_path):
    (path := tmp_path / "plan.json").write_text(FORMAT_1, encoding="utf-8-sig")
    plan = read_plan(path)
    assert (plan.untouched_since.isoformat(), plan.objects[0].size_bytes) == (
        "2026-09-27T12:00:00",
        5,
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 2', "Upgrade lakebill"),
        ("20261004T120000-0a1b2c3d", "../t", "id: String should match"),
        ('/t"}', '/t"},', "is not a sweep plan"),
        (FORMAT_1, "[]", "is not a sweep plan"),
    ],
    ids=["newer", "path as id", "trailing comma", "other JSON"],
)
def test_a_bad_plan_is_refused(tmp_path, old, new, message):
    (path := tmp_path / "plan.json").write_text(FORMAT_1.replace(old, new))
    with pytest.raises(LakebillError, match=message):
        read_plan(path)

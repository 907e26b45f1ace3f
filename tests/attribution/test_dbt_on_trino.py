"""A real dbt-trino run, checked against dbt's own log of which node sent each statement."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from lakebill import attribution, meter, showback
from lakebill.connections.trino import Trino
from lakebill.ledger import Ledger

pytestmark = pytest.mark.stack


def dbt(settings, project, schema, *arguments):
    url = urlsplit(settings.trino_url)
    with meter.record(settings, "dbt") as run:
        output = {"type": "trino", "method": "none", "host": url.hostname, "port": url.port}
        output |= {"user": url.username, "database": url.path.split("/")[1], "schema": schema}
        output |= {"threads": 4, "client_tags": [run.tag]}
        profile = {"shop": {"target": "dev", "outputs": {"dev": output}}}
        (project / "profiles.yml").write_text(json.dumps(profile))
        subprocess.run(
            [Path(sys.executable).with_name("dbt"), *arguments, "--log-format-file", "json"],
            cwd=project,
            env=os.environ | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_VERSION_CHECK": "0"},
            capture_output=True,
        )


@pytest.fixture(scope="module")
def built(running_stack, tmp_path_factory):
    folder, schema = tmp_path_factory.mktemp("dbt"), f"attribution_{uuid.uuid4().hex[:8]}"
    project = shutil.copytree(Path(__file__).with_name("shop"), folder / "shop")
    settings = running_stack.model_copy(
        update={"ledger": folder / "ledger", "cost_dir": folder, "dbt_manifests": []}
    )
    try:
        dbt(settings, project, schema, "build")
        dbt(settings, project, schema, "run", "--select", "merged", "replaced")
        yield settings, project
    finally:
        Trino(settings).run(f"DROP SCHEMA IF EXISTS {schema} CASCADE")


def attributed(settings, sql):
    ledger = Ledger(settings.ledger_dir)
    with ledger.connect() as db:
        attribution.attach(db, ledger, settings)
        return db.sql(sql).fetchall()


def test_each_statement_goes_to_the_node_that_dbt_logged_for_it(built):
    settings, project = built
    events = map(json.loads, (project / "logs/dbt.log").read_text().splitlines())
    logged = {
        event["data"]["query_id"]: event["data"].get("node_info", {}).get("unique_id")
        for event in events
        if event["info"]["name"] == "SQLQueryStatus"
    }
    expected = {
        query_id: "operation.dbt.on-run hooks" if node and node.startswith("operation.") else node
        for query_id, node in logged.items()
    }
    found = dict(attributed(settings, "SELECT query_id, spender_id FROM attributed"))
    assert len(expected) > 35
    # A hook's bare part names nothing, so it is left to no node if two threads end together.
    bare = "FROM attributed SELECT query_id WHERE regexp_full_match(trim(query_text), 'select \\d')"
    expected |= {
        query_id: None for (query_id,) in attributed(settings, bare) if not found[query_id]
    }
    assert {query_id: found[query_id] for query_id in expected} == expected


def test_the_run_had_statements_of_every_awkward_kind(built):
    rows = attributed(built[0], "SELECT name, statement_type, state, how FROM attributed")
    assert set(rows) >= {
        ("merged", "merge", "finished", "dbt comment"),
        ("replaced", "delete", "finished", "dbt comment"),
        ("replaced", "insert", "finished", "dbt, by the table it wrote"),
        ("sales", "insert", "finished", "dbt, by the table it wrote"),
        ("orders", "insert", "finished", "dbt, by the statement before it"),
        ("broken", "create_table_as", "failed", "dbt comment"),
    }


def test_generic_tests_find_their_model_with_no_manifest(built):
    assert dict(attributed(built[0], "SELECT test, model FROM attributed WHERE kind = 'test'")) == {
        "unique_merged_id": "merged",
        "relationships_merged_id__id__ref_orders_": "merged",
        "never_negative": None,
    }


def test_the_manifest_adds_singular_tests_owners_and_lineage(built):
    settings, project = built
    settings = settings.model_copy(update={"dbt_manifests": [project / "target/manifest.json"]})
    rows = attributed(settings, "SELECT DISTINCT name, model, team, data_product FROM attributed")
    assert set(rows) >= {
        ("never_negative", "totals", None, None),
        ("orders", "orders", "retail", "sales"),
        ("unique_merged_id", "merged", "finance", None),
    }
    lineage = showback.trace(showback.Spend(settings), "merged").lineage
    assert [(node.name, node.steps) for node in lineage] == [("orders", 1), ("sales", 2)]

"""The generated files, installed unedited on a real Trino."""

import json
import subprocess
import sys

import pytest

from lakebill import prove
from lakebill.connections.trino import QueryFailedError, Trino
from lakebill.settings import load_settings
from lakebill.stack.install import Installer, default_cache_dir
from lakebill.stack.sources import pinned_versions
from tests.connections.secured_trino import free_port, small_trino

pytestmark = pytest.mark.accept

POLICY = """
max_bytes = "4KiB"
partition_filters.lake = ["marts"]
exempt_users = ["dbt"]
roles.pipeline = { users = ["dbt"] }
roles.bi = { users = ["bi.*"], max_bytes = "1KiB" }
roles.robots = { users = ["bi.tool", "cron"], max_bytes = "2KiB" }
roles.others = { resource_groups = ["glob*"], max_bytes = "3KiB" }
"""
CAP = "query_max_scan_physical_bytes"
UNFILTERED = "SELECT count(*) FROM marts.sales"
# It reads its table at once, and then works for minutes, so that a check is sure to find it.
SLOW = """
    SELECT sum(bitwise_xor(amount, a * b)) FROM staging.wide,
    UNNEST(sequence(1, 10000)) AS t (a), UNNEST(sequence(1, 100)) AS u (b)"""


@pytest.fixture(scope="module")
def settings_of(tmp_path_factory):
    installer = Installer(default_cache_dir(), pinned_versions(), print)
    folder, port = tmp_path_factory.mktemp("guarded"), free_port()
    trino_home = installer.trino("session-property-managers")
    (folder / "plugin").symlink_to(trino_home / "plugin")
    install_guardrails(folder, port)

    def of(user):
        return load_settings(state_dir=folder, trino_url=f"http://{user}@127.0.0.1:{port}/lake")

    with small_trino(installer.java(), trino_home, folder):
        rows = "SELECT n % 2 AS day, n AS amount FROM UNNEST(sequence(1, {})) AS t (n)"
        by_day = "WITH (partitioning = ARRAY['day'])"
        for statement in (
            "CREATE SCHEMA marts",
            "CREATE SCHEMA staging",
            f"CREATE TABLE marts.sales {by_day} AS {rows.format(4)}",
            f"CREATE TABLE staging.wide {by_day} AS {rows.format(10_000)}",
        ):
            Trino(of("dbt")).run(statement)
        yield of


def install_guardrails(folder, port):
    (folder / "policy.toml").write_text(POLICY)
    command = [sys.executable, "-m", "lakebill", "guardrails", "policy.toml", "--out", "etc"]
    subprocess.run(command, cwd=folder, check=True)
    own = {
        "config.properties": f"""
            node.environment=test
            node.bind-ip=127.0.0.1
            node.internal-address=127.0.0.1
            plugin.dir=plugin
            web-ui.enabled=false
            http-server.http.port={port}
            discovery.uri=http://127.0.0.1:{port}
        """,
        "catalog/lake.properties": f"""
            connector.name=iceberg
            iceberg.catalog.type=TESTING_FILE_METASTORE
            hive.metastore.catalog.dir=local:///lake
            fs.native-local.enabled=true
            local.location={folder}
        """,
        "access-control.properties": """
            access-control.name=file
            security.config-file=etc/rules.json
        """,
    }
    for name, text in own.items():
        (folder / "etc" / name).write_text(text + "\n")
    for part in (folder / "etc").rglob("*.add"):
        with part.with_suffix("").open("a") as whole:
            whole.write(part.read_text())
        part.unlink()
    rules = json.loads((folder / "etc/rules.json").read_text())
    locked = [{"user": "bi.locked", "property": CAP, "allow": False}, {"allow": True}]
    (folder / "etc/rules.json").write_text(
        json.dumps(rules | {"system_session_properties": locked})
    )


@pytest.mark.parametrize(
    ("user", "session", "cap_bytes"),
    [
        ("bi.tool", {}, 1024),
        ("cron", {}, 2048),
        ("bi_tool", {}, 3072),
        ("dbt", {}, 4096),
        ("bi.tool", {CAP: "1TB"}, 4096),
    ],
    ids=[
        "first role",
        "by user",
        "by resource group",
        "no cap of its own",
        "raised to the ceiling",
    ],
)
def test_a_query_is_stopped_at_its_roles_cap(settings_of, user, session, cap_bytes):
    with pytest.raises(QueryFailedError) as failure:
        Trino(settings_of(user), session=session).run(SLOW)

    assert failure.value.error_name == "EXCEEDED_SCAN_LIMIT"
    assert f"limit of {cap_bytes}B" in str(failure.value)


def test_a_rule_against_raising_a_roles_cap_would_lock_the_role_out(settings_of):
    """Which is why the generated rules have none."""
    with pytest.raises(QueryFailedError, match=f"Cannot set system session property {CAP}"):
        Trino(settings_of("bi.locked")).run("SELECT 1")


def test_a_guarded_schema_needs_a_partition_filter(settings_of):
    trino = Trino(settings_of("cron"))

    with pytest.raises(QueryFailedError, match=r"Filter required for marts\.sales"):
        trino.run(UNFILTERED)
    assert trino.run(f"{UNFILTERED} WHERE day = 1").rows == [(2,)]
    assert trino.explain("TYPE LOGICAL", "SELECT count(*) FROM staging.wide")


@pytest.mark.parametrize("user", ["cron", "nobody"])
@pytest.mark.parametrize(("suffix", "value"), [("", "false"), ("_schemas", '["other"]')])
def test_a_client_cannot_turn_the_filter_off(settings_of, user, suffix, value):
    session = {f"lake.query_partition_filter_required{suffix}": value}

    with pytest.raises(QueryFailedError, match="Cannot set catalog session property"):
        Trino(settings_of(user), session=session).run(UNFILTERED)


def test_other_properties_can_still_be_set(settings_of):
    session = {"lake.statistics_enabled": "false"}

    assert Trino(settings_of("cron"), session=session).run(f"{UNFILTERED} WHERE day = 1").rows


def test_an_exempt_role_needs_no_filter(settings_of):
    assert Trino(settings_of("dbt")).run(UNFILTERED).rows == [(4,)]


def test_a_proof_keeps_to_its_users_cap(settings_of):
    proof = prove.prove(settings_of("bi.tool"), SLOW, SLOW)

    assert (proof.verdict, "cluster's limits" in proof.reason) == ("unproven", True)

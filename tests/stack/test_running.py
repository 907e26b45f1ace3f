"""The real servers, on whichever runtime the lab has. Some of these tests restart them."""

import json
import os
import subprocess
import threading
import uuid

import boto3
import httpx
import psutil
import pytest

from lakebill import meter, stack
from lakebill.connections.catalog import open_catalog
from lakebill.connections.trino import Trino
from lakebill.errors import LakebillError
from lakebill.ledger import Ledger
from lakebill.settings import load_settings
from lakebill.stack.preflight import free_first_port
from lakebill.stack.site import PORT_NAMES, Site
from lakebill.units import GIB, MIB
from tests.lab.faults import kill, server_process, store_requests

pytestmark = pytest.mark.stack


@pytest.fixture
def schema(running_stack):
    name = f"stack_{uuid.uuid4().hex[:8]}"
    Trino(running_stack).run(f"CREATE SCHEMA {name}")
    yield name
    stack.up(running_stack)
    Trino(running_stack).run(f"DROP SCHEMA {name} CASCADE")


def docker(*arguments):
    return subprocess.run(["docker", *arguments], capture_output=True, text=True, check=True).stdout


def test_nothing_listens_beyond_loopback(running_stack):
    site = Site.find(running_stack)
    if site.identity.runtime == "compose":
        project = f"label=com.docker.compose.project={site.identity.name}"
        containers = json.loads(docker("inspect", *docker("ps", "-qf", project).split()))
        listeners = [
            (binding["HostIp"], int(binding["HostPort"]))
            for container in containers
            for bindings in container["NetworkSettings"]["Ports"].values()
            for binding in bindings or ()
        ]
    else:
        listeners = [
            connection.laddr
            for service in ("seaweedfs", "collector", "trino")
            for connection in server_process(site, service).net_connections("inet")
            if connection.status == psutil.CONN_LISTEN
        ]
    assert {host.removeprefix("::ffff:") for host, _ in listeners} == {"127.0.0.1"}
    assert {port for _, port in listeners} <= set(map(site.port, PORT_NAMES))


def test_the_store_refuses_a_request_without_the_labs_key(running_stack):
    bucket = f"{running_stack.catalog_properties['s3.endpoint']}/lake"
    assert httpx.get(bucket, trust_env=False).status_code == 403


def test_up_again_does_nothing(running_stack):
    stack.up(running_stack)
    messages, trino = [], Trino(running_stack)
    before = trino.run("SELECT 1").query_id
    stack.up(running_stack, messages.append)
    after = trino.run("SELECT 1").query_id

    assert messages == []
    assert int(after.split("_")[2]) == int(before.split("_")[2]) + 1


def test_only_lake_cached_answers_from_memory(running_stack, schema):
    trino = Trino(running_stack)
    trino.run(f"CREATE TABLE {schema}.t AS SELECT n FROM UNNEST(sequence(1, 1000)) AS s (n)")

    def requests_of_a_second_run(catalog):
        trino.run(f"SELECT sum(n) FROM {catalog}.{schema}.t")
        before = store_requests(running_stack)
        trino.run(f"SELECT sum(n) FROM {catalog}.{schema}.t")
        return store_requests(running_stack) - before

    assert requests_of_a_second_run("lake_cached") < requests_of_a_second_run("lake")


def test_only_vacuum_frees_the_disk(running_stack):
    properties = running_stack.catalog_properties
    s3 = boto3.client(
        "s3",
        endpoint_url=properties["s3.endpoint"],
        region_name=properties["s3.region"],
        aws_access_key_id=properties["s3.access-key-id"],
        aws_secret_access_key=properties["s3.secret-access-key"],
    )
    s3.put_object(Bucket="lake", Key="exports/noise.bin", Body=os.urandom(8 * MIB))
    written_bytes = stack.disk_bytes(running_stack)
    s3.delete_object(Bucket="lake", Key="exports/noise.bin")
    assert stack.disk_bytes(running_stack) >= written_bytes

    stack.vacuum(running_stack)
    assert stack.disk_bytes(running_stack) <= written_bytes - 8 * MIB


def test_memory_is_within_the_labs_budget(running_stack):
    assert 500 * MIB < stack.memory_bytes(running_stack) < 6 * GIB


def test_dead_servers_are_diagnosed_and_up_revives_them(running_stack, schema, lakebill):
    Trino(running_stack).run(f"CREATE TABLE {schema}.t AS SELECT 7 AS n")
    victims = ["seaweedfs", "collector"]
    if stack.status(running_stack).runtime == "compose":
        victims += ["polaris", "postgres"]
    for service in victims:
        kill(running_stack, service)

    state_dir = {"LAKEBILL_STATE_DIR": str(running_stack.state_dir.resolve())}
    result = lakebill("status", "--json", env=state_dir)
    states = {s["name"]: s["state"] for s in json.loads(result.stdout)["lab"]["services"]}
    assert result.returncode == 2
    assert {name for name, state in states.items() if state == "dead"} == set(victims)
    assert states["trino"] == "up"
    assert "seaweedfs has died" in result.stderr
    assert "lakebill up" in result.stderr

    stack.up(running_stack)
    assert Trino(running_stack).run(f"SELECT n FROM {schema}.t").rows == [(7,)]


def test_a_step_is_stopped_when_a_server_dies_under_it(running_stack, schema):
    def wait_on_a_dead_server():
        kill(running_stack, "trino")
        threading.Event().wait(60)

    with pytest.raises(LakebillError, match="trino has died"), stack.watching(running_stack):
        wait_on_a_dead_server()


def test_a_run_is_metered_with_the_collector_dead(running_stack, schema, tmp_path):
    settings = running_stack.model_copy(update={"ledger": tmp_path / "ledger"})
    Trino(settings).run(f"CREATE TABLE {schema}.t AS SELECT 7 AS n")
    kill(settings, "collector")

    with meter.record(settings, "blind") as run:
        Trino(settings, source="test", tags=[run.tag]).run(f"SELECT n FROM {schema}.t")

    totals = meter.totals(Ledger(settings.ledger_dir), run.id)
    assert totals.queries == 1
    assert totals.scanned_bytes > 0


def test_tables_survive_down_and_up(running_stack, schema):
    Trino(running_stack).run(f"CREATE TABLE {schema}.t AS SELECT 7 AS n")
    stack.down(running_stack)
    assert stack.memory_bytes(running_stack) == 0

    stack.up(running_stack)
    Trino(running_stack).run(f"INSERT INTO {schema}.t VALUES 8")
    rows = open_catalog(running_stack).load_table(f"{schema}.t").scan().to_arrow()
    assert sorted(rows["n"].to_pylist()) == [7, 8]


@pytest.mark.accept
def test_two_labs_side_by_side(running_stack, schema, tmp_path):
    def second_lab(first_port=None):
        changes = {"runtime": stack.status(running_stack).runtime, "first_port": first_port}
        return load_settings(state_dir=tmp_path / "second", stack=changes)

    def schemas(settings):
        return [name for (name,) in Trino(settings).run("SHOW SCHEMAS").rows]

    try:
        stack.up(second_lab(free_first_port(24_000)))
        Trino(second_lab()).run("CREATE SCHEMA only_second")
        Trino(second_lab()).run("CREATE TABLE only_second.t AS SELECT 7 AS n")
        assert schema not in schemas(second_lab())
        assert "only_second" not in schemas(running_stack)

        stack.up(second_lab(free_first_port(25_000)))
        Trino(second_lab()).run("INSERT INTO only_second.t VALUES 8")
        assert Trino(second_lab()).run("SELECT sum(n) FROM only_second.t").rows == [(15,)]
    finally:
        stack.reset(second_lab())
    assert not (tmp_path / "second").exists()
    assert stack.status(running_stack).healthy

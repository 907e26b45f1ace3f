"""What `up` and `reset` say when they cannot go on. No real server starts here."""

import os
import re
import socket

import pytest

from lakebill import stack
from lakebill.errors import LakebillError
from lakebill.stack import preflight
from lakebill.stack.health import last_trouble
from lakebill.stack.install import Installer
from lakebill.stack.preflight import is_free
from lakebill.stack.site import PORT_NAMES, Identity, Site


@pytest.mark.parametrize("name", ["trino", "s3", "volume_grpc"])
def test_a_taken_port_names_its_holder_and_a_free_block(new_lab, name):
    settings = new_lab()
    port = settings.stack.first_port + PORT_NAMES.index(name)
    with socket.create_server(("127.0.0.1", port)), pytest.raises(LakebillError) as refusal:
        stack.up(settings)

    message = str(refusal.value)
    assert f"Port {port}" in message
    assert is_free(int(re.search(r"FIRST_PORT=(\d+)", message)[1]))
    assert f"process {os.getpid()}" in message or "taken." in message  # macOS hides the holder
    assert not settings.stack.cache_dir.exists()


def test_memory_is_checked_before_anything_is_downloaded(new_lab):
    settings = new_lab(trino_heap_mib=10_000_000)
    with pytest.raises(LakebillError, match=r"Too little memory.*TRINO_HEAP_MIB"):
        stack.up(settings)
    assert not settings.stack.cache_dir.exists()
    assert not stack.exists(settings)


def test_a_server_that_dies_at_its_start_is_reported_at_once(new_lab, program, monkeypatch):
    weed = program("weed", "sys.exit('F0102 12:00:00 cannot open volume: disk is read-only')")
    java = program("java", "import time; time.sleep(60)")
    monkeypatch.setattr(Installer, "weed", lambda self: weed)
    monkeypatch.setattr(Installer, "java", lambda self: java)
    monkeypatch.setattr(Installer, "trino", lambda self: java.parent)
    settings = new_lab()

    with pytest.raises(LakebillError, match=r"seaweedfs has died.*disk is read-only.*\.log"):
        stack.up(settings)

    states = {service.name: service.state for service in stack.status(settings).services}
    assert (states["seaweedfs"], states["trino"]) == ("dead", "not answering")
    stack.down(settings)
    assert stack.status(settings).problems == ["The lab is down. Run `lakebill up`."]


def test_down_spares_a_stranger_that_has_a_dead_servers_id(new_lab):
    settings = new_lab()
    site = Site(settings, Identity(runtime="local", first_port=settings.stack.first_port))
    site.save()
    (site.dir / "trino.json").write_text(f'{{"pid": "{os.getpid()}", "fingerprint": "old"}}')

    assert stack.status(settings).services[-1].state == "dead"
    stack.down(settings)
    assert stack.status(settings).services[-1].state == "stopped"


def test_a_lab_does_not_move_in_with_other_files(new_lab, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(LakebillError, match=r"thesis\.txt, which `lakebill reset` would delete"):
        stack.up(new_lab("."))


def test_reset_leaves_a_ledger_that_belongs_to_no_lab(new_lab):
    settings = new_lab()
    settings.ledger_dir.mkdir(parents=True)
    stack.reset(settings)
    assert settings.ledger_dir.exists()


def test_a_lab_keeps_the_runtime_that_holds_its_tables(new_lab):
    settings = new_lab(runtime="compose")
    Site(settings, Identity(runtime="local")).save()
    with pytest.raises(LakebillError, match=r"on the local runtime.*lakebill reset"):
        stack.up(settings)


def test_compose_without_an_engine(new_lab, program):
    program("docker", "sys.exit('Cannot connect to the Docker daemon')")
    with pytest.raises(
        LakebillError, match=r"no Docker engine answers on this machine\. Start Docker"
    ):
        stack.up(new_lab(runtime="compose"))


def test_an_outside_polaris_is_checked_before_anything_is_downloaded(new_lab):
    url = f"http://127.0.0.1:{new_lab().stack.first_port + PORT_NAMES.index('polaris')}"
    settings = new_lab(polaris={"url": url, "credential": "a:b", "store_credential": "c:d"})
    with pytest.raises(LakebillError, match=f"Polaris does not answer at {url}"):
        stack.up(settings)
    assert not settings.stack.cache_dir.exists()


def test_status_with_no_lab_and_no_trino(lakebill):
    result = lakebill("status")
    assert result.returncode == 2
    assert "lakebill up" in result.stderr
    assert "LAKEBILL_TRINO_URL" in result.stderr


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        ("Errors:\n\n1) Property 'x' was not used\n\n1 error", "1) Property 'x' was not used"),
        ("Terminating due to java.lang.OutOfMemoryError: heap", "OutOfMemoryError: heap"),
        ("I0102 12:00:00 volume 1 loaded\nINFO main SERVER STARTED", None),
    ],
)
def test_the_reason_in_a_log(log, reason):
    assert last_trouble(log).endswith(reason) if reason else last_trouble(log) is None


def test_a_full_disk_is_named_before_anything_starts(new_lab, monkeypatch):
    monkeypatch.setattr(preflight, "LEAST_FREE_DISK_MIB", 2**40)

    with pytest.raises(LakebillError, match="is full"):
        stack.up(new_lab())


def test_a_second_worker_is_refused_under_compose(new_lab):
    with pytest.raises(LakebillError, match="needs the local runtime"):
        stack.up(new_lab(runtime="compose", second_worker=True))

"""What can befall a step. Each fault holds until the step has ended, and is then mended."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager, suppress

import psutil

from lakebill.ledger.tables import OPERATIONS
from lakebill.meter.counters import read_counters
from lakebill.stack.site import Site


def server_process(site, service):
    return psutil.Process(int(json.loads((site.dir / f"{service}.json").read_text())["pid"]))


def store_requests(settings):
    totals = read_counters(settings.store_metrics_url).totals
    return sum(totals[operation] for operation in OPERATIONS)


def kill(settings, service):
    site = Site.find(settings)
    if site.identity.runtime == "compose":
        container = f"{site.identity.name}-{service}-1"
        subprocess.run(["docker", "kill", container], capture_output=True, check=True)
    else:
        process = server_process(site, service)
        process.kill()
        psutil.wait_procs([process], timeout=5)


@contextmanager
def dead_server(service, lab, step):
    kill(lab.settings, service)
    yield  # the next step starts it again


@contextmanager
def ctrl_c(lab, step):
    step.send_signal(signal.SIGINT)
    yield


@contextmanager
def full_disk(lab, step):
    ballast = lab.settings.state_dir.parent / "ballast"
    with ballast.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(2**22))
    try:
        yield
    finally:
        ballast.unlink()


@contextmanager
def small_disk(folder):
    assert os.geteuid() == 0, "Only root can mount a disk to fill."
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=3g", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)

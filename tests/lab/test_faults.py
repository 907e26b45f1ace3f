"""Every step is struck half-way through its S3 requests, by every fault, and then run again."""

import signal
import time
from contextlib import nullcontext
from functools import partial

import pytest

from tests.lab import faults
from tests.lab.faults import store_requests
from tests.lab.runner import new_lab

pytestmark = pytest.mark.accept

STEPS = range(1, 9)
TINY = {"days": 14, "sales_lines_per_day": 500}
# Each fault, and what the step's last line must hold. A step goes on without the collector.
FAULTS = {
    "ctrl-c": (faults.ctrl_c, "Interrupted"),
    "disk": (faults.full_disk, "is full"),
    "seaweedfs": (partial(faults.dead_server, "seaweedfs"), "seaweedfs has died"),
    "trino": (partial(faults.dead_server, "trino"), "trino has died"),
    "collector": (partial(faults.dead_server, "collector"), None),
}


def figures(lab, result):
    """Each optimisation's bytes, and what the sweep left."""
    assert all(one["same_answer"] for one in result["optimisations"])
    classes = lab.json("storage")["classes"]
    spared = lab.json("sweep", "--sole-owner", "--grace", "0s")["left"]
    unproven = sum(left["objects"] for left in spared if left["reason"].startswith("no metadata"))
    assert classes["ownerless"]["objects"] == unproven  # of a table whose creation was cut short
    assert classes.get("quarantine", {}).get("objects", 0) == 0
    return {
        (one["name"], side): one[side]
        for one in result["optimisations"]
        for side in ("before_bytes", "after_bytes")
        if one["per"] != "bucket"  # a broken write leaves real orphans
    }


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """Each step's S3 requests, and the lab's figures."""
    with new_lab(tmp_path_factory.mktemp("undisturbed"), **TINY) as lab:
        lab("up")
        requests = {}
        for step in STEPS:
            before = store_requests(lab.settings)
            result = lab.json("lab", step)
            requests[step] = store_requests(lab.settings) - before
        assert lab.json("storage")["classes"]["ownerless"]["objects"] == 0
        return requests, figures(lab, result)


def strike(lab, number, fault, after_requests):
    """The step's exit code and its stderr."""
    assert lab("up").returncode == 0
    settings = lab.settings
    due = store_requests(settings) + after_requests
    step = lab.start("lab", number)
    while not step.stdout.readline().startswith(f"== Step {number}"):
        assert step.poll() is None, step.stderr.read()
    while store_requests(settings) < due and step.poll() is None:
        time.sleep(0.02)
    step.send_signal(signal.SIGSTOP)  # so that a short step cannot outrun its fault
    assert step.poll() is None, step.stderr.read()
    with fault(lab, step):
        step.send_signal(signal.SIGCONT)
        _, said = step.communicate(timeout=600)
    return step.returncode, said


@pytest.mark.parametrize("name", FAULTS)
def test_a_struck_step_says_why_and_a_rerun_completes(name, undisturbed, tmp_path):
    (requests, expected), (fault, cause) = undisturbed, FAULTS[name]
    disk = faults.small_disk(tmp_path) if name == "disk" else nullcontext()
    endings = {}
    with disk, new_lab(tmp_path, **TINY) as lab:
        for step in STEPS:
            endings[step] = strike(lab, step, fault, requests[step] // 2)
            lab.ledger.verify()
            result = lab.json("lab", step)
        assert figures(lab, result) == pytest.approx(expected, rel=0.02)

    stopped = {step: ending for step, ending in endings.items() if ending[0]}
    assert len(stopped) >= len(STEPS) - 1 if cause else not stopped  # step 4 can be too short
    for step, (code, said) in stopped.items():
        assert code == (130 if name == "ctrl-c" else 2), (step, said)
        assert "Traceback" not in said, (step, said)
        assert cause in said.splitlines()[-1], (step, said)

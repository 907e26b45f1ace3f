import json
import signal
import subprocess
import sys
from functools import partial

import pytest

from lakebill.cli import INTERRUPTED


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["top", "--no-such-option"], "--no-such-option"),
        (["lab", "one"], "valid integer"),
        (["lab", "9"], "no step 9"),
        (["top", "--since", "last week"], "last week"),
    ],
)
def test_bad_input_is_one_message_for_people_and_for_scripts(lakebill, arguments, cause):
    done = lakebill(*arguments, "--json")

    assert done.returncode == 2
    assert cause in json.loads(done.stdout)["error"]
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


# Two scans without end, so that one of them is on a thread of DuckDB's own.
ENDLESS = " UNION ALL ".join(["SELECT sum(hash(range)) FROM range(1_000_000_000_000)"] * 2)


def press_ctrl_c_during(work, **options):
    program = f"""
import os, signal, threading, time
from lakebill import duck
from lakebill.cli import app, main

@app.command()
def slow():
    db, closed = duck.connect(threads="4"), duck.connect()
    closed.close()
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    {work}

main()"""
    command = [sys.executable, "-c", program, "slow"]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **options)


@pytest.mark.parametrize(
    "work",
    ["time.sleep(600)", f"db.sql({ENDLESS!r}).fetchall()", f"db.execute({ENDLESS!r}).fetchall()"],
    ids=["python", "a relation", "a statement"],
)
def test_ctrl_c_is_one_message_wherever_it_lands(work):
    done = press_ctrl_c_during(work)

    assert (done.returncode, done.stderr.strip()) == (130, INTERRUPTED)


def test_a_job_in_the_background_goes_on_ignoring_ctrl_c():
    ignore = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)

    done = press_ctrl_c_during("time.sleep(1)", preexec_fn=ignore)

    assert (done.returncode, done.stderr) == (0, "")

import json
import subprocess
import sys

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


@pytest.mark.parametrize(
    "work",
    [
        "time.sleep(60)",
        "duckdb.sql('SELECT sum(hash(range)) FROM range(1_000_000_000_000)').fetchall()",
    ],
)
def test_ctrl_c_is_one_message_wherever_it_lands(work):
    program = f"""
import duckdb, os, signal, threading, time
from lakebill.cli import app, main

@app.command()
def slow():
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    {work}

main()"""

    done = subprocess.run(
        [sys.executable, "-c", program, "slow"], capture_output=True, text=True, timeout=30
    )

    assert (done.returncode, done.stderr.strip()) == (130, INTERRUPTED)

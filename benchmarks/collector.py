"""The collector, killed at random.

Four senders post 10,000 events while `lakebill collect` is killed and restarted, each time within
0.8 s of starting to listen. No acknowledged event may be lost, and none may count twice.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from benchmarks.sheet import sheet
from lakebill.ledger import Ledger
from tests.connections.secured_trino import free_port
from tests.meter.fakes import event

SENDERS = 4


@dataclass
class Outcome:
    kills: int
    resent: int
    lost: int
    counted_twice: int


def survive(events, folder, longest_life_seconds):
    """Each event is sent until it is acknowledged, as Trino's listener does, and never after."""
    port, lives, kills = free_port(), random.Random(24), 0
    with ThreadPoolExecutor(SENDERS) as pool:
        senders = [pool.submit(send, port, range(n, events, SENDERS)) for n in range(SENDERS)]
        while not all(sender.done() for sender in senders):
            with collect(folder, "--port", str(port), "--interval", "0.1s") as collector:
                assert "Listening" in collector.stderr.readline()
                wait(senders, timeout=lives.uniform(0, longest_life_seconds))
                collector.kill()
            kills += 1
    with collect(folder, "--once") as collector:
        assert collector.wait() == 0, collector.stderr.read()

    rows = Ledger(folder / "ledger").connect().sql("SELECT scanned_bytes FROM queries").fetchall()
    numbers = {number for (number,) in rows}
    resent = sum(sender.result() for sender in senders)
    return Outcome(kills, resent, len(set(range(events)) - numbers), len(rows) - len(numbers))


def collect(folder, *flags):
    clean = {name: value for name, value in os.environ.items() if "LAKEBILL" not in name}
    return subprocess.Popen(
        [sys.executable, "-m", "lakebill", "collect", *flags],
        cwd=folder,
        env=clean | {"LAKEBILL_LEDGER": "ledger"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def send(port, numbers):
    """How many posts were cut off in flight."""
    connection, cut_off = HTTPConnection("127.0.0.1", port), 0
    for number in numbers:
        body = json.dumps(
            event(number, scanned_bytes=number, sql=f"SELECT {number} -- {'x' * 2000}")
        )
        deadline = time.monotonic() + 60
        while True:
            with suppress(ConnectionRefusedError):
                try:
                    connection.request("POST", "/v1/events", body.encode())
                    with connection.getresponse() as response:
                        assert response.status == 200, response.read()
                    break
                except (ConnectionResetError, BrokenPipeError, HTTPException):
                    cut_off += 1
            assert time.monotonic() < deadline, "the collector did not come back"
            connection.close()
            time.sleep(0.05)
    return cut_off


if __name__ == "__main__":
    with sheet(__doc__) as figures, tempfile.TemporaryDirectory() as folder:
        outcome = survive(10_000, Path(folder), longest_life_seconds=0.8)
        wrong = (figures.held(not count, count) for count in (outcome.lost, outcome.counted_twice))
        figures.table(
            ["Kills", "Posts cut off", "Lost", "Counted twice"],
            [[outcome.kills, outcome.resent, *wrong]],
        )

"""`lakebill prove` against reladiff at its best, on the same Trino and the same tables.

Both are timed as commands, start-up included: on two equal tables, and then with one value changed.
reladiff counts no S3 requests, so the targets are for `--no-requests`. The default is timed too.
It needs a running lab.

    python -m benchmarks.proving [--rows 5000000] [--no-peer]
"""

import argparse
import json
import os
import re
import secrets
import sys
import tempfile
from pathlib import Path

from benchmarks.peers import peer_python
from benchmarks.timing import time_lakebill, time_python
from lakebill.connections.trino import Trino
from lakebill.settings import load_settings
from lakebill.units import MIB, format_bytes

PEER = "reladiff[trino]==0.6.0"
TUNING = ("-a", "hashdiff", "--bisection-factor", "4", "--assume-unique-key", "-j", "2")
TARGET_SPEED_UPS = {"equal": 3, "changed": 2}
MEMORY_GROWTH_BYTES = 10 * MIB  # allowed between 1,000 rows and all of them
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60}
FILES = 10  # each holds a range of ids, so that reladiff's ranges prune
ROWS = """
    SELECT
        id,
        CAST(id % 320 AS integer) AS store_id,
        nullif(id * 7919 % 1000003, 0) AS customer_id,
        'category ' || CAST(id % 40 AS varchar) AS category,
        to_hex(xxhash64(to_big_endian_64(id))) AS receipt,
        TIMESTAMP '2026-01-01 00:00:00.000000' + id * INTERVAL '3' SECOND AS sold_at,
        CAST((id * 31 % 100000 + IF(id = {changed_id}, 100, 0)) * 0.01 AS decimal(12, 2)) AS amount,
        id % 977 / 7e0 AS weight
    FROM UNNEST(sequence(0, {thousands} - 1)) AS a (high), UNNEST(sequence(0, 999)) AS b (low),
        LATERAL (SELECT high * 1000 + low AS id)"""


class Bench:
    def __init__(self, settings, folder, schema):
        self.folder, self.schema = folder, schema
        self.trino = Trino(settings, schema=schema)

    def build(self, table, rows, changed_id=-1):
        layout = f"WITH (partitioning = ARRAY['truncate(id, {rows // FILES})'])"
        query = ROWS.format(thousands=rows // 1000, changed_id=changed_id)
        self.trino.run(f"CREATE TABLE {table} {layout} AS {query}")
        (self.folder / f"{table}.sql").write_text(f"SELECT * FROM {table}")

    def lakebill(self, before, after, *options):
        """Its timing, Trino's CPU seconds, and the ids of the rows that it shows."""
        user, url = self._new_user()
        files = (self.folder / f"{table}.sql" for table in (before, after))
        exit_code = int(after == "changed")
        timing = time_lakebill(
            "prove", *files, "--json", *options, exit_code=exit_code, LAKEBILL_TRINO_URL=url
        )
        ids = [row["values"][0] for row in json.loads(timing.output)["sample"]]
        return timing, self._cpu_seconds(user), ids

    def reladiff(self, python, before, after):
        user, url = self._new_user()
        timing = time_python(
            *(
                "-m",
                "reladiff",
                url.replace("http", "trino", 1),
                before,
                after,
                "-c",
                "%",
                "--json",
            ),
            *TUNING,
            python=python,
            COLUMNS=1_000,  # or it wraps its lines
        )
        ids = [json.loads(line)[1][0] for line in timing.output.splitlines()]
        return timing, self._cpu_seconds(user), ids

    def _new_user(self):
        user, at = f"bench_{secrets.token_hex(3)}", self.trino.coordinator
        return user, f"http://{user}@{at.host}:{at.port}/{at.catalog}/{self.schema}"

    def _cpu_seconds(self, user):
        """From the coordinator: reading the ledger here would swell the peaks that are measured."""
        queries = json.loads(self.trino.coordinator.get("/v1/query"))
        spent = (q["queryStats"]["totalCpuTime"] for q in queries if q["session"]["user"] == user)
        parts = (re.fullmatch(r"([\d.]+)(\w+)", text).groups() for text in spent)
        return sum(float(number) * SECONDS[unit] for number, unit in parts)


def show(name, timing, cpu_seconds, ids):
    print(
        f"  {name}: {timing.seconds:.1f} s, {cpu_seconds:.1f} CPU s in Trino, "
        f"{timing.cpu_seconds:.1f} in the client, {format_bytes(timing.peak_bytes)}; rows {ids}",
        flush=True,
    )


def compare(bench, rows, with_peer):
    python = with_peer and peer_python(bench.folder / "peer", PEER)
    changed_id = rows * 5 // 7
    bench.build("small", 1_000)
    for table in ("original", "equal", "changed"):
        bench.build(table, rows, changed_id if table == "changed" else -1)
    small = bench.lakebill("small", "small", "--no-requests")
    print("1,000 rows")
    show("lakebill", *small)
    met = True
    for table, target in TARGET_SPEED_UPS.items():
        print(f"{rows:,} rows, {table}")
        planted = [str(changed_id)] * 2 if table == "changed" else []
        show("lakebill", *(ours := bench.lakebill("original", table, "--no-requests")))
        met &= ours[2] == planted
        met &= ours[0].peak_bytes <= small[0].peak_bytes + MEMORY_GROWTH_BYTES
        if with_peer:
            show("reladiff", *(theirs := bench.reladiff(python, "original", table)))
            speed_up = theirs[0].seconds / ours[0].seconds
            print(
                f"  {speed_up:.1f}x (target {target}x); by Trino's CPU, {theirs[1] / ours[1]:.1f}x"
            )
            met &= speed_up >= target
    print(f"{rows:,} rows, equal, waiting for the traces")
    show("lakebill", *bench.lakebill("original", "equal"))
    print(f"load average: {os.getloadavg()[0]:.1f}")
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(load_settings(), Path(folder), f"proving_{secrets.token_hex(3)}")
        bench.trino.run(f"CREATE SCHEMA {bench.schema}")
        try:
            met = compare(bench, options.rows, not options.no_peer)
        finally:
            bench.trino.run(f"DROP SCHEMA {bench.schema} CASCADE")
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()

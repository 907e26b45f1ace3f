"""Proving, against reladiff.

Two Iceberg tables of 5 million rows and 8 columns, on one Trino, are equal or differ in one value.
`reladiff` 0.6.0 is tuned with `-a hashdiff --bisection-factor 4 --assume-unique-key -j 2`. It
counts no S3 requests, so the targets are for `--no-requests`: 3x for the verdict, 2x with the
differing rows, and a peak within 10 MiB of that on 1,000 rows.
"""

import json
import re
import secrets

from benchmarks.labs import running_lab
from benchmarks.peers import peer_python
from benchmarks.sheet import sheet
from benchmarks.timing import time_lakebill, time_python
from lakebill.connections.trino import Trino
from lakebill.units import MIB, format_bytes

PEER = "reladiff[trino]==0.6.0"
TUNING = ("-a", "hashdiff", "--bisection-factor", "4", "--assume-unique-key", "-j", "2")
TARGET_SPEED_UPS = {"equal": 3, "changed": 2}
MEMORY_GROWTH_BYTES = 10 * MIB  # allowed between 1,000 rows and all of them
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60}
FILES = 10  # each holds a range of ids, so that reladiff's ranges prune
ROW_COUNT = 5_000_000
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
        database = url.replace("http", "trino", 1)
        timing = time_python(
            *("-m", "reladiff", database, before, after, "-c", "%", "--json", *TUNING),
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


def row(name, timing, cpu_seconds, _ids, speed_up=""):
    memory = format_bytes(timing.peak_bytes)
    return [name, f"{timing.seconds:.1f}", speed_up, f"{cpu_seconds:.1f}", memory]


def main(figures, settings, folder):
    bench, python = Bench(settings, folder, "proving"), peer_python(folder / "peer", PEER)
    bench.trino.run("CREATE SCHEMA proving")
    changed_id = ROW_COUNT * 5 // 7
    bench.build("small", 1_000)
    for table in ("original", "equal", "changed"):
        bench.build(table, ROW_COUNT, changed_id if table == "changed" else -1)

    small = bench.lakebill("small", "small", "--no-requests")
    rows = [row("1,000 rows: lakebill", *small)]
    for table, target in TARGET_SPEED_UPS.items():
        ours = bench.lakebill("original", table, "--no-requests")
        theirs = bench.reladiff(python, "original", table)
        assert ours[2] == ([str(changed_id)] * 2 if table == "changed" else [])
        speed_up = theirs[0].seconds / ours[0].seconds
        is_met = speed_up >= target
        is_met &= ours[0].peak_bytes <= small[0].peak_bytes + MEMORY_GROWTH_BYTES
        rows.append(row(f"{table}: lakebill", *ours, figures.held(is_met, f"{speed_up:.1f}x")))
        rows.append(row(f"{table}: reladiff", *theirs))
    rows.append(row("equal: lakebill, counting requests", *bench.lakebill("original", "equal")))
    figures.table(["Tables and tool", "Seconds", "Faster", "Trino's CPU, s", "Client's peak"], rows)


if __name__ == "__main__":
    with sheet(__doc__) as figures, running_lab() as lab:
        main(figures, *lab)

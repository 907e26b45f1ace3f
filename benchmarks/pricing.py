"""`price` and `size` on a month of 10 million queries, process start included.

    python -m benchmarks.pricing [--queries N] [--folder DIR] [--by-spender]

The floor is DuckDB summing the same columns. --by-spender adds two bills that need attribution:
the first fills its cache, and the second reads it.
"""

import argparse
import json
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.reports import make_estate
from benchmarks.timing import time_lakebill, time_python
from lakebill.terminal import print_table
from lakebill.units import GIB, format_bytes

PRICE_SECONDS, SIZE_SECONDS, MEMORY_BYTES = 10, 30, 2 * GIB
PLANS = ("athena", "bigquery-on-demand", "cluster", "snowflake", "bigquery-enterprise")
# Fifty that share no replay: those that differ only in price cost `size` nothing.
FIFTY = """--plan cluster --plan snowflake --plan bigquery-enterprise
    --try workers=1,2,3,4,5,6,7,8,10,12,14,16,20,24 --try size=XS,S,M,L
    --try suspend_after_seconds=0,60,300,600 --try commitment=none
    --try max_slots=200,300,400,800 --try baseline_slots=0,50,100,150,200"""
FLOOR = """import duckdb; duckdb.sql('''
    SELECT max(created_at), sum(scanned_bytes), sum(cpu_seconds), sum(wall_seconds)
    FROM 'ledger/queries/*.parquet' ''').fetchall()"""


def main(folder: Path, queries: int, by_spender: bool) -> bool:
    if not (folder / "cost").exists():
        with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at its parent's
            apart.submit(make_estate, folder, queries, days=30).result()
    cases = [
        *((f"price --json --plan {plan}", PRICE_SECONDS) for plan in PLANS),
        ("size --json", SIZE_SECONDS),
        (f"size --json {FIFTY}", SIZE_SECONDS),
    ]
    if by_spender:
        cases += [("price --json --by-spender", None), ("price --json --focus bill.csv", None)]
    floor = time_python("-c", FLOOR, cwd=folder)
    rows, met = [["floor", f"{floor.seconds:.1f}", format_bytes(floor.peak_bytes), ""]], True
    for command, target in cases:
        timing = time_lakebill(*command.split(), cwd=folder, LAKEBILL_LEDGER="ledger")
        seconds, peak = timing.seconds, timing.peak_bytes
        is_met = target is None or (seconds <= target and peak <= MEMORY_BYTES)
        if command.startswith("size"):
            configurations = len(json.loads(timing.output)["workloads"][0]["options"])
            command = f"size --json, {configurations} configurations"
        rows.append([command, f"{seconds:.1f}", format_bytes(peak), "" if is_met else "MISSED"])
        met &= is_met
    print(f"{queries:,} queries; load {os.getloadavg()[0]:.1f}")
    print_table(["command", "seconds", "memory", ""], rows)
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=10_000_000)
    parser.add_argument("--folder", type=Path, help="Keep the ledger here for the next run.")
    parser.add_argument("--by-spender", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        chosen = (options.folder or Path(scratch)).absolute()
        sys.exit(0 if main(chosen, options.queries, options.by_spender) else 1)

"""Pricing a month of 10 million queries.

The targets are 10 s for `price`, 30 s for `size`, and 2 GiB. The floor is DuckDB summing the same
columns. `--by-spender` and `--focus` also need attribution, as a first report does.
"""

import json

from benchmarks.busy_estate import busy_estate
from benchmarks.sheet import sheet
from benchmarks.timing import time_python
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


def main(figures, folder, run):
    def row(name, timing, target_seconds):
        return [
            name,
            figures.held(timing.seconds <= target_seconds, f"{timing.seconds:.1f}"),
            figures.held(timing.peak_bytes <= MEMORY_BYTES, format_bytes(timing.peak_bytes)),
        ]

    rows = [row("The floor", time_python("-c", FLOOR, cwd=folder), PRICE_SECONDS)]
    for plan in PLANS:
        rows.append(row(f"`price --plan {plan}`", run("price", "--plan", plan), PRICE_SECONDS))
    for options in ("", FIFTY):
        timing = run("size", "--json", *options.split())
        configurations = len(json.loads(timing.output)["workloads"][0]["options"])
        rows.append(row(f"`size`, {configurations} configurations", timing, SIZE_SECONDS))
    figures.table(["Command", "Seconds", "Peak memory"], rows)


if __name__ == "__main__":
    with sheet(__doc__) as figures, busy_estate(10_000_000, days=30) as estate:
        main(figures, *estate)

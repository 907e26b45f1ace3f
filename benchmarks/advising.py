"""Advice on a million queries.

1,000 dbt models, each an Iceberg table in the catalog, have 40 days of history in 5,000 shapes. The
models share one table's data files, and the history is generated from the bytes that each kind of
statement really read. Every rule runs but `health_checks`, which needs another plan. The target is
30 s. CPU time is lakebill's own, without Trino's or the catalog's.
"""

import json

from benchmarks.advising_estate import tables, write_estate
from benchmarks.labs import running_lab
from benchmarks.sheet import sheet
from benchmarks.timing import apart, time_lakebill
from lakebill.units import format_bytes

QUERIES, MODELS, TARGET_SECONDS = 1_000_000, 1_000, 30
RUNS = ("The first, which also attributes every query", "The second, or any after another report")
# The tables are small, so a minimum for each query would hide every saving.
ADVISE = ("advise", "--json", "--min-saving", "0", "--set", "compute.minimum_bytes_per_query=0")


def main(figures, settings, folder):
    rows = []
    with tables(settings, MODELS):
        apart(write_estate, settings, folder, QUERIES, MODELS)
        for name in RUNS:
            run = time_lakebill(*ADVISE, cwd=folder, LAKEBILL_LEDGER="ledger")
            advice = json.loads(run.output)
            assert {entry["rule"] for entry in advice["not_run"]} <= {"health_checks"}
            seconds = figures.held(run.seconds <= TARGET_SECONDS, f"{run.seconds:.1f}")
            findings, memory = f"{len(advice['findings']):,}", format_bytes(run.peak_bytes)
            rows.append([name, findings, seconds, f"{run.cpu_seconds:.1f}", memory])
    figures.table(["Run", "Findings", "Seconds", "CPU, s", "Peak memory"], rows)


if __name__ == "__main__":
    with sheet(__doc__) as figures, running_lab() as lab:
        main(figures, *lab)

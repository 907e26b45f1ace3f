"""`advise` on a million queries with 5,000 shapes and 1,000 models, process start included.

    python -m benchmarks.advising [--queries N] [--models N]

It needs the lab's stack, since rules ask Trino for plans and the catalog for metadata. The first
run also attributes every query; the second finds that done, as it is after any other report.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.advising_estate import SHAPES_A_MODEL, tables, write_estate
from benchmarks.timing import time_lakebill
from lakebill import stack
from lakebill.settings import load_settings
from lakebill.units import format_bytes

TARGET_SECONDS = 30
# The tables are small, so a minimum for each query would hide every saving.
ADVISE = ("advise", "--json", "--min-saving", "0", "--set", "compute.minimum_bytes_per_query=0")


def main(folder: Path, queries: int, models: int) -> bool:
    stack.up(load_settings())
    settings = load_settings()
    variables = {"LAKEBILL_STATE_DIR": settings.state_dir.resolve(), "LAKEBILL_LEDGER": "ledger"}
    with tables(settings, models):
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:
            apart.submit(write_estate, settings, folder, queries, models).result()
        print(
            f"{queries:,} queries, {models * SHAPES_A_MODEL:,} shapes, {models:,} models; "
            f"load {os.getloadavg()[0]:.1f}"
        )
        runs = {run: time_lakebill(*ADVISE, cwd=folder, **variables) for run in ("first", "second")}

    advice = json.loads(runs["first"].output)
    found = Counter(finding["rule"] for finding in advice["findings"])
    print("Findings:", ", ".join(f"{rule} {found[rule]:,}" for rule in advice["rules_run"]))
    for entry in advice["not_run"]:
        print(f"Not run: {entry['rule']}: {entry['reason']}")
    for name, run in runs.items():
        print(
            f"{name:>6}: {run.seconds:.1f} s, {run.cpu_seconds:.1f} s of its own CPU, "
            f"{format_bytes(run.peak_bytes)}{'  MISSED' if run.seconds > TARGET_SECONDS else ''}"
        )
    # Only a plan whose warehouse suspends has health checks to find.
    have_all_run = {entry["rule"] for entry in advice["not_run"]} <= {"health_checks"}
    return have_all_run and max(runs.values()).seconds <= TARGET_SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=1_000_000)
    parser.add_argument("--models", type=int, default=1_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch), options.queries, options.models) else 1)

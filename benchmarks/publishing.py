"""`lakebill publish` on a made-up ledger, to a catalog on disk: the first time, and again."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.reports import make_estate
from benchmarks.timing import Timing, time_lakebill
from lakebill.units import GIB, format_bytes

TARGET_MEMORY_BYTES = 2 * GIB


def publish(folder: Path, warehouse: Path) -> Timing:
    catalog = {"type": "sql", "uri": f"sqlite:///{warehouse}/db", "warehouse": str(warehouse)}
    return time_lakebill(
        *("publish", "--json"),
        cwd=folder,
        LAKEBILL_LEDGER="ledger",
        LAKEBILL_CATALOG="scratch",
        LAKEBILL_CATALOG_PROPERTIES=json.dumps(catalog),
    )


def main(folder: Path, warehouse: Path, queries: int, days: int) -> bool:
    if not (folder / "cost").exists():
        make_estate(folder, queries, days)
    first, again = publish(folder, warehouse), publish(folder, warehouse)
    for name, timing in (("first", first), ("again", again)):
        written_rows = sum(table["written_rows"] for table in json.loads(timing.output)["tables"])
        print(f"{name}: {timing.seconds:.1f} s, {written_rows:,} rows written")
    peak_bytes = max(first.peak_bytes, again.peak_bytes)
    print(f"peak: {format_bytes(peak_bytes)}; load {os.getloadavg()[0]:.1f}")
    return written_rows == 0 and peak_bytes <= TARGET_MEMORY_BYTES


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=1_000_000)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--folder", type=Path, help="keep the ledger here, to use it again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        chosen = (options.folder or Path(scratch, "estate")).absolute()
        sys.exit(0 if main(chosen, Path(scratch), options.queries, options.days) else 1)

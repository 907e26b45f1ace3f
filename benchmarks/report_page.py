"""`lakebill report` on a ledger of 10 million queries, process start included.

    python -m benchmarks.report_page [--queries N] [--days N] [--folder DIR]

Attribution's cache is filled first, as any earlier `top` or `report` would have. With --folder the
ledger and its cache stay there, and `benchmarks.reports` can share them.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.reports import make_estate, run
from lakebill.units import format_bytes

TARGET_SECONDS, TARGET_BYTES = 15, 5_000_000


def main(folder: Path, queries: int, days: int) -> bool:
    if not (folder / "cost").exists():
        make_estate(folder, queries, days)
    filling = run(folder, "top", "--json")
    counted = json.loads(filling.output)["total"]["queries"]
    print(f"{counted:,} queries; cache {filling.seconds:.1f} s; load {os.getloadavg()[0]:.1f}")

    timing = run(folder, "report", "--json")
    size_bytes = json.loads(timing.output)["file_bytes"]
    is_met = timing.seconds <= TARGET_SECONDS and size_bytes < TARGET_BYTES
    print(
        f"report: {timing.seconds:.1f} s, {timing.cpu_seconds:.1f} s of CPU, "
        f"{format_bytes(timing.peak_bytes)} of memory, a file of {format_bytes(size_bytes)}"
        f"{'' if is_met else '  MISSED'}"
    )
    return is_met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=10_000_000)
    parser.add_argument("--days", type=int, default=90)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        chosen = (options.folder or Path(scratch)).absolute()
        sys.exit(0 if main(chosen, options.queries, options.days) else 1)

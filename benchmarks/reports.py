"""Reports on 10 million queries.

The ledger has 90 days, 5,000 shapes, 500 users, and no two texts alike. The first report attributes
every query and fills the cache; the targets are for those after it, as medians of three runs: 1 s,
but 0.25 s for `--help`, and 15 s and 5 MB for `report`.
"""

import json
import shlex
import statistics

from benchmarks.busy_estate import busy_estate
from benchmarks.sheet import sheet
from lakebill.units import format_bytes

QUERIES, DAYS, REPEATS = 10_000_000, 90, 3
KEYS = ("spender", "model", "test", "tile", "dashboard", "user", "team", "table", "shape", "day")
TARGET_SECONDS = {
    "--help": 0.25,
    **{f"top --by {key}": 1 for key in (*KEYS, "tag:region")},
    "top --by tile --json": 1,
    "top --by model --since 2026-07-01T06:00 --until 2026-07-20T18:00": 1,
    "top --by team --plan cluster --days 30": 1,
    "trace 'Card 1' --days 7": 1,
    "trace 'Card 1'": 1,
    "trace model_7 --days 7": 1,
    "diff": 1,
    "report": 15,
}
TARGET_PAGE_BYTES = 5_000_000


def folder_bytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*.parquet"))


def main(figures, folder, run):
    ledger_bytes = folder_bytes(folder / "ledger")
    cold = run("top", "--json")
    assert json.loads(cold.output)["total"]["queries"] == QUERIES
    figures.say(
        f"The first report takes {cold.seconds:.0f} s and {format_bytes(cold.peak_bytes)}. It "
        f"leaves a cache of {format_bytes(folder_bytes(folder / 'ledger/cache'))} beside the "
        f"ledger's {format_bytes(ledger_bytes)}."
    )

    rows = []
    for command, target in TARGET_SECONDS.items():
        first, *later = (run(*shlex.split(command)).seconds for _ in range(1 + REPEATS))
        median = statistics.median(later)
        rows.append(
            [f"`{command}`", f"{first:.2f}", figures.held(median <= target, f"{median:.2f}")]
        )
    figures.table(["Command", "First time, s", "After that, s"], rows)

    page_bytes = (folder / "report.html").stat().st_size
    max((folder / "ledger/queries").iterdir()).touch()
    figures.say(
        f"The page is {figures.held(page_bytes < TARGET_PAGE_BYTES, format_bytes(page_bytes))}. "
        f"After the last day's queries change, `top` takes {run('top').seconds:.1f} s."
    )


if __name__ == "__main__":
    with sheet(__doc__) as figures, busy_estate(QUERIES, DAYS) as estate:
        main(figures, *estate)

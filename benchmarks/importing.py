"""Time `lakebill import` against DuckDB merely copying the same fields to Parquet.

Both are whole processes, run in turn; each figure is the best of three.
"""

import argparse
import json
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import duckdb

from benchmarks.timing import time_lakebill, time_python
from lakebill.files import replacing
from lakebill.history.formats import TRINO_EVENT
from lakebill.ledger import Ledger
from lakebill.ledger.parquet import literal
from lakebill.units import GIB, format_bytes

MAX_RATIO = 2
MAX_MEMORY_BYTES = 1.5 * GIB
SHAPES = 5_000
REPEATS = 3


@dataclass(frozen=True)
class Case:
    events: int
    operators: int = 0  # each adds 1.5 kB of summary and plan
    extra_columns: int = 0  # each adds about 16 bytes of SQL
    days: int = 30
    shuffled: bool = False


SPEED_CASES = {
    "100kB-events": Case(20_000, operators=66),
    "slim-rows": Case(1_000_000),
}
MEMORY_CASES = {
    "one-day": Case(3_000_000, days=1),
    "shuffled-year": Case(2_000_000, days=365, shuffled=True),
    "100kB-of-sql": Case(20_000, extra_columns=6_000),
}

EVENTS = """
SELECT
    {
        queryId: strftime(created_at, '%Y%m%d_%H%M%S_') || printf('%05d', n % 100000) || '_k7q2x',
        queryState: 'FINISHED',
        query: printf(
            '/* {"app": "dbt", "node_id": "model.shop.m%d"} */ SELECT store_id, %ssum(amount) '
            || 'FROM lake.shop.%s WHERE day_key = %d GROUP BY 1',
            shape, repeat(md5(n::VARCHAR)[:13] || '_, ', $extra_columns), table_name, n
        ),
        payload: repeat('{"stageId":"0","state":"FINISHED"}', $operators * 20)
    } AS metadata,
    {
        cpuTime: n % 977 / 100, wallTime: n % 313 / 10, queuedTime: 0.001,
        physicalInputBytes: scanned_bytes, physicalInputRows: n, peakUserMemoryBytes: 3 * n,
        outputBytes: 100, outputRows: 3, writtenBytes: if(writes, n, 0),
        operatorSummaries: [
            to_json({digest: repeat('A', 650), physicalWrittenDataSize: o || 'B'})::VARCHAR
            FOR o IN range($operators)
        ]
    } AS statistics,
    {
        "user": 'user' || n % 50, source: 'dbt-trino', clientTags: ['team=' || n % 7],
        resourceGroupId: ['global'], serverVersion: '476', queryType: if(writes, 'INSERT', 'SELECT')
    } AS context,
    {inputs: [{
        catalogName: 'lake', schema: 'shop', "table": table_name,
        columns: [{name: 'store_id', type: 'bigint'}, {name: 'amount', type: 'double'}],
        physicalInputBytes: scanned_bytes, physicalInputRows: n
    }]} AS ioMetadata,
    strftime(created_at, '%Y-%m-%dT%H:%M:%S.%gZ') AS createTime
FROM (
    SELECT
        n, n % $shapes AS shape, 'table' || shape AS table_name, n % 10 = 0 AS writes,
        (hash(n) % 1000000000)::BIGINT AS scanned_bytes,
        TIMESTAMP '2026-01-01' + to_milliseconds(n * ($days * 86400000::BIGINT // $events))
            AS created_at
    FROM (SELECT if($shuffled, range * 7919 % $events, range) AS n FROM range($events))
)"""

COPY = """
import duckdb, json, sys
source, target, types = sys.argv[1:]
db = duckdb.connect(config={"preserve_insertion_order": False})
db.execute("SET enable_progress_bar = false")
columns = {
    name: str(db.sql(f"SELECT json_transform('null', '{json.dumps(kind)}')").types[0])
    for name, kind in json.loads(types).items()
}
db.read_json(source, columns=columns, format="newline_delimited").write_parquet(target)
"""


def write_events(case: Case, path: Path) -> None:
    with duckdb.connect() as db, replacing(path) as draft:
        db.execute("SET enable_progress_bar = false")
        copy = f"COPY ({EVENTS}) TO {literal(draft)} (FORMAT json)"
        db.execute(copy, vars(case) | {"shapes": SHAPES}).fetchall()


def measure(name: str, case: Case, folder: Path) -> bool:
    events, ledger = folder / f"{name}.jsonl", folder / "ledger"
    if not events.exists():
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_events, case, events).result()
    copy = ["-c", COPY, events, folder / "copy.parquet", json.dumps(TRINO_EVENT.types)]
    copies, imports = [], []
    for _ in range(REPEATS if name in SPEED_CASES else 1):
        shutil.rmtree(ledger, ignore_errors=True)
        if name in SPEED_CASES:
            copies.append(time_python(*copy).seconds)
        imports.append(time_lakebill("import", events, LAKEBILL_LEDGER=ledger))
    again = time_lakebill("import", events, LAKEBILL_LEDGER=ledger)
    [(stored,)] = Ledger(ledger).connect().sql("SELECT count(*) FROM queries").fetchall()
    seconds = min(imports).seconds
    memory_bytes = max(timing.peak_bytes for timing in [*imports, again])
    ratio = f" ({seconds / min(copies):.2f}x the copy's {min(copies):.2f} s)" if copies else ""
    print(
        f"{name}: {stored:,} events, {format_bytes(events.stat().st_size)}, in {seconds:.2f} s"
        f"{ratio}; again {again.seconds:.2f} s; peak memory {format_bytes(memory_bytes)}",
        flush=True,
    )
    fast_enough = all(seconds <= MAX_RATIO * copy_seconds for copy_seconds in copies)
    return stored == case.events and fast_enough and memory_bytes < MAX_MEMORY_BYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true", help="run the larger, awkward inputs")
    parser.add_argument("--folder", type=Path, help="keep the inputs here, and reuse them")
    arguments = parser.parse_args()
    cases = MEMORY_CASES if arguments.memory else SPEED_CASES
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        met = [measure(name, case, folder) for name, case in cases.items()]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()

"""Importing Trino events.

The copy is DuckDB reading the same fields of the same JSON lines and writing them to one Parquet
file, with no checks, deduplication or split by day. The two run in turn, and each figure is the
best of three. The targets are 2x the copy, and 1.5 GiB. The last three inputs test memory, and run
once.
"""

import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import duckdb

from benchmarks.sheet import sheet
from benchmarks.timing import apart, time_lakebill, time_python
from lakebill.files import sync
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
    "20,000 of 100 kB": Case(20_000, operators=66),
    "1,000,000 slim, in 5,000 shapes": Case(1_000_000),
}
MEMORY_CASES = {
    "3,000,000 in one day": Case(3_000_000, days=1),
    "2,000,000 shuffled over a year": Case(2_000_000, days=365, shuffled=True),
    "20,000 with 100 kB of SQL each": Case(20_000, extra_columns=6_000),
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
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        copy = f"COPY ({EVENTS}) TO {literal(path)} (FORMAT json)"
        db.execute(copy, vars(case) | {"shapes": SHAPES}).fetchall()


def measure(figures, name: str, case: Case, folder: Path) -> list[str]:
    events, ledger = folder / "events.jsonl", folder / "ledger"
    apart(write_events, case, events)
    sync(events)  # or its writing would go on under the timings
    copy = ["-c", COPY, events, folder / "copy.parquet", json.dumps(TRINO_EVENT.types)]
    copies, imports = [], []
    for _ in range(REPEATS if name in SPEED_CASES else 1):
        shutil.rmtree(ledger, ignore_errors=True)
        if name in SPEED_CASES:
            copies.append(time_python(*copy).seconds)
        imports.append(time_lakebill("import", events, LAKEBILL_LEDGER=ledger))
    again = time_lakebill("import", events, LAKEBILL_LEDGER=ledger)
    assert Ledger(ledger).connect().sql("SELECT count(*) FROM queries").fetchall() == [
        (case.events,)
    ]

    seconds = min(imports).seconds
    ratio = seconds / min(copies) if copies else None
    memory_bytes = max(timing.peak_bytes for timing in [*imports, again])
    return [
        name,
        format_bytes(events.stat().st_size),
        f"{seconds:.2f}",
        figures.held(ratio <= MAX_RATIO, f"{ratio:.2f}x") if ratio else "",
        f"{again.seconds:.2f}",
        figures.held(memory_bytes < MAX_MEMORY_BYTES, format_bytes(memory_bytes)),
    ]


if __name__ == "__main__":
    with sheet(__doc__) as figures, tempfile.TemporaryDirectory() as folder:
        cases = (SPEED_CASES | MEMORY_CASES).items()
        figures.table(
            ["Events", "Size", "Import, s", "Times the copy", "Again, s", "Peak memory"],
            [measure(figures, name, case, Path(folder)) for name, case in cases],
        )

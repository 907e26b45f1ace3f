"""Every command on history, from tiny to ten times the usual.

The history is of a mixed estate that no command was tuned on: dbt, Superset, Looker and analysts,
with SQL of about 900 bytes, one query in twenty a one-off, and 2,740 queries a day. The usual input
is about a month of it. The commands run once each, in this order, with no server. The floor is
DuckDB reading every query's text from the events.
"""

import json
import shlex
import tempfile
from pathlib import Path

from benchmarks.mixed_history import write_history
from benchmarks.sheet import sheet
from benchmarks.timing import apart, time_lakebill, time_python
from lakebill.units import GIB

SIZES = {"100 queries": 100, "100,000": 100_000, "1,000,000": 1_000_000}
PUBLISH_MEMORY_BYTES = 2 * GIB
FLOOR = """import duckdb; duckdb.sql('''
    SELECT sum(length(metadata.query))
    FROM read_ndjson('events.jsonl', columns = {metadata: 'STRUCT(query TEXT)'})''').fetchall()"""
CATALOG = """catalog:
  on_disk:
    type: sql
    uri: sqlite:///{folder}/catalog.db
    warehouse: {folder}/warehouse"""
COMMANDS = {
    "The floor": None,
    "`import`": "import events.jsonl",
    "`top`, the first report": "top",
    "`top --by dashboard`": "top --by dashboard",
    "`trace`": "trace superset:0 --by tile",
    "`diff`": "diff 2026-01-01T00:00..2026-01-01T00:30 2026-01-01T00:30..2027-01-01",
    "`price`": "price",
    "`price --focus`": "price --focus bill.csv",
    "`price --bill`": "price --bill bill.csv",
    "`size`": "size",
    "`columns`": "columns",
    "`advise`": "advise",
    "`report`": "report",
    "`publish`": "publish --catalog on_disk",
    "`publish`, again": "publish --catalog on_disk --json",
}


def time_all(folder, queries):
    apart(write_history, folder / "events.jsonl", queries)
    (folder / ".pyiceberg.yaml").write_text(CATALOG.format(folder=folder))
    timings = [
        time_lakebill(*shlex.split(command), cwd=folder)
        if command
        else time_python("-c", FLOOR, cwd=folder)
        for command in COMMANDS.values()
    ]
    *_, published, again = timings
    assert max(published.peak_bytes, again.peak_bytes) <= PUBLISH_MEMORY_BYTES
    assert not any(table["written_rows"] for table in json.loads(again.output)["tables"])
    return timings


if __name__ == "__main__":
    with sheet(__doc__) as figures:
        timings = {}
        for name, queries in SIZES.items():
            with tempfile.TemporaryDirectory() as folder:
                timings[name] = time_all(Path(folder), queries)
        figures.by_size(COMMANDS, timings)

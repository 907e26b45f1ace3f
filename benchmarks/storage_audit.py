"""A storage audit, against two other ways to find orphans.

The lake has 89 tables of 76 commits each, and 393 dropped tables. lakebill is timed as a command,
and the peers once they are imported and connected. All must find the same orphans. The targets are
8x against Trino, 5x against `iceberg-zamboni` 0.7.0, and no file read twice.
"""

import json
import subprocess
import time

from benchmarks.labs import running_lab
from benchmarks.peers import peer_python
from benchmarks.sheet import sheet
from benchmarks.storage_lake import DATA, data_file, table_files
from benchmarks.timing import time_lakebill
from lakebill.connections.calls import in_parallel
from lakebill.connections.catalog import open_catalog
from lakebill.connections.store import s3_bucket
from lakebill.connections.trino import Trino
from lakebill.meter.counters import read_counters

TABLES, COMMITS, OVERWRITE_AT, ORPHANS = 89, 76, 41, 56
DROPPED_TABLES, DROPPED_COMMITS, RAW_FILES, OTHER_FILES = 393, 18, 3_458, 861
REFERENCE_QUERIES = (
    'SELECT file_path FROM bench."{}$files"',
    'SELECT data_file.file_path FROM bench."{}$all_entries"',
    'SELECT path FROM bench."{}$all_manifests"',
    'SELECT manifest_list FROM bench."{}$snapshots"',
    'SELECT file FROM bench."{}$metadata_log_entries"',
)
ZAMBONI = """
import json, sys, time
from pyiceberg.catalog import load_catalog
from zamboni.orphans import OrphanCleaner

name, properties = json.load(sys.stdin)
catalog, cleaner = load_catalog(name, **properties), OrphanCleaner(older_than_days=0, dry_run=True)
started = time.monotonic()
found = {each[-1]: cleaner.run(catalog.load_table(each)) for each in catalog.list_tables("bench")}
orphans = {table: [result.orphans, result.orphan_bytes] for table, result in found.items()}
print(json.dumps([time.monotonic() - started, orphans]))
"""


def build(settings):
    catalog, bucket = open_catalog(settings), s3_bucket(settings.catalog_properties, "lake")
    pointers = {}

    def table(name, commits, overwrite_at=None):
        folder = f"s3://lake/warehouse/bench/{name}"
        files = [data_file(folder) for _ in range(commits)]
        yield from ((uri, DATA) for uri in files)
        for uri, content in table_files(folder, ([uri] for uri in files), overwrite_at):
            yield uri, content
        pointers[name] = uri

    def everything():
        for number in range(TABLES):
            yield from table(f"t{number}", COMMITS, OVERWRITE_AT)
            for extra in range(ORPHANS):  # sized so that a wrong set of them has a wrong sum
                yield data_file(f"s3://lake/warehouse/bench/t{number}"), DATA + bytes(1 + extra)
        for number in range(DROPPED_TABLES):
            yield from table(f"dropped{number}", DROPPED_COMMITS)
        yield from ((f"s3://lake/landing/{n // 30}/{n}.json", DATA) for n in range(RAW_FILES))
        yield from ((f"s3://lake/exports/{n}.csv", DATA) for n in range(OTHER_FILES))

    def put(file):
        bucket.put(file[0].removeprefix("s3://lake/"), file[1])

    print(f"wrote {sum(1 for _ in in_parallel(put, everything())):,} objects")
    catalog.create_namespace("bench")
    for number in range(TABLES):
        catalog.register_table(("bench", f"t{number}"), pointers[f"t{number}"])


def with_trino(settings, _):
    trino, bucket = Trino(settings), s3_bucket(settings.catalog_properties, "lake")
    tables = [name for (name,) in trino.run("SHOW TABLES FROM bench").rows]
    started = time.monotonic()
    referenced = {
        path
        for table in tables
        for query in REFERENCE_QUERIES
        for (path,) in trino.run(query.format(table)).rows
    }
    orphans = {table: [0, 0] for table in tables}
    for entry in bucket.list(chunk_size=1_000).collect():
        folder = entry["path"].removeprefix("warehouse/bench/").partition("/")[0]
        if folder in orphans and f"s3://lake/{entry['path']}" not in referenced:
            orphans[folder] = [orphans[folder][0] + 1, orphans[folder][1] + entry["size"]]
    return time.monotonic() - started, orphans


def with_zamboni(settings, folder):
    python = peer_python(folder / "zamboni", "iceberg-zamboni==0.7.0", "sqlalchemy")
    catalog = json.dumps([settings.catalog, settings.catalog_properties])
    return json.loads(subprocess.check_output([python, "-c", ZAMBONI], input=catalog, text=True))


PEERS = {
    "Five Trino metadata queries a table, and a listing": (with_trino, 8),
    "zamboni's orphan preview, called as a library": (with_zamboni, 5),
}


def settled_counters(settings):
    time.sleep(0.5)  # they rise after the answer is sent
    return read_counters(settings.store_metrics_url)


def main(figures, settings, folder):
    build(settings)
    before = settled_counters(settings)
    ours = time_lakebill("storage", "--json")
    counted, audit = settled_counters(settings).since(before).requests, json.loads(ours.output)
    orphans = {
        table["table"]: [found["objects"], found["bytes"]]
        for table in audit["tables"]
        if (found := table["classes"].get("orphan"))
    }
    assert audit["classes"]["orphan"]["objects"] == TABLES * ORPHANS
    assert not audit["doubts"]

    rows = [["`lakebill storage`", f"{ours.seconds:.1f}", ""]]
    for name, (find_orphans, target) in PEERS.items():
        seconds, theirs = find_orphans(settings, folder)
        assert theirs == orphans
        speed_up = seconds / ours.seconds
        rows.append([name, f"{seconds:.1f}", figures.held(speed_up >= target, f"{speed_up:.1f}x")])
    figures.table(["Method", "Seconds", "Times lakebill's"], rows)

    # One metadata file a table, a list and a manifest a commit, and two questions about the bucket.
    gets = figures.held(counted["GET"] <= TABLES * (1 + 2 * COMMITS) + 2, f"{counted['GET']:,}")
    figures.say(
        f"Of {audit['total']['objects']:,} objects, {TABLES * ORPHANS:,} are orphans. The store "
        f"counted {gets} GET and {counted['LIST']} LIST requests for the audit."
    )


if __name__ == "__main__":
    with sheet(__doc__) as figures, running_lab() as lab:
        main(figures, *lab)

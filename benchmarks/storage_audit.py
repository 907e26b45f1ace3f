"""`lakebill storage` beside two other ways to find a lake's orphans, on a stack of its own.

The lake has 89 tables of 76 commits each, 393 dropped tables and about 64,000 objects. lakebill is
timed as a command, start-up included. The peers are timed once they are imported and connected.

    python -m benchmarks.storage_audit [--keep DIR] [--peer trino|zamboni|none]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.request import urlopen

from prometheus_client.parser import text_string_to_metric_families

from benchmarks.peers import peer_python
from benchmarks.storage_lake import DATA, data_file, table_files
from lakebill import stack
from lakebill.connections.calls import in_parallel
from lakebill.connections.catalog import open_catalog
from lakebill.connections.store import s3_bucket
from lakebill.connections.trino import Trino
from lakebill.settings import load_settings

TABLES, COMMITS, OVERWRITE_AT, ORPHANS = 89, 76, 41, 56
DROPPED_TABLES, DROPPED_COMMITS, RAW_FILES, OTHER_FILES = 393, 18, 3_458, 861
TARGET_SPEED_UPS = {"trino": 8, "zamboni": 5}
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
    if catalog.namespace_exists("bench"):
        return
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


def store_requests(settings):
    time.sleep(0.5)  # counters rise after the answer is sent
    requests = Counter()
    with urlopen(settings.store_metrics_url) as answer:
        for family in text_string_to_metric_families(answer.read().decode()):
            for sample in family.samples:
                if sample.name == "SeaweedFS_s3_request_total":
                    requests[sample.labels["type"]] += int(sample.value)
    return requests


def with_lakebill():
    started = time.monotonic()
    audit = json.loads(
        subprocess.check_output([sys.executable, "-m", "lakebill", "storage", "--json"])
    )
    seconds = time.monotonic() - started
    orphans = {
        table["table"]: [found["objects"], found["bytes"]]
        for table in audit["tables"]
        if (found := table["classes"].get("orphan"))
    }
    return seconds, orphans, audit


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


def compare(settings, folder, peers):
    before = store_requests(settings)
    seconds, orphans, audit = with_lakebill()
    counted = dict(store_requests(settings) - before)
    print(f"lakebill: {seconds:.1f} s for {audit['total']['objects']:,} objects")
    print(f"  its S3 requests: {audit['requests']}; by the store's counters: {counted}")
    # One metadata file a table, a list and a manifest a commit, and two questions about the bucket.
    met = counted["GET"] <= TABLES * (1 + 2 * COMMITS) + 2
    met &= audit["classes"]["orphan"]["objects"] == TABLES * ORPHANS and not audit["doubts"]
    for name in peers:
        peer_seconds, theirs = {"trino": with_trino, "zamboni": with_zamboni}[name](
            settings, folder
        )
        speed_up, target = peer_seconds / seconds, TARGET_SPEED_UPS[name]
        print(
            f"{name}: {peer_seconds:.1f} s, {speed_up:.1f}x lakebill's time (target {target}x); "
            f"same orphans: {theirs == orphans}"
        )
        met &= speed_up >= target and theirs == orphans
    print(f"load average: {os.getloadavg()[0]:.1f}")
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="build the lake here, and reuse it next time")
    parser.add_argument("--peer", choices=[*TARGET_SPEED_UPS, "none"], help="default: both")
    options = parser.parse_args()
    peers = [name for name in TARGET_SPEED_UPS if options.peer in (None, name)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        os.environ |= {
            "LAKEBILL_STATE_DIR": f"{folder}/state",
            "LAKEBILL_LEDGER": f"{folder}/state/ledger",
            "LAKEBILL_STACK__FIRST_PORT": "18780",
        }
        try:
            stack.up(load_settings())
            build(load_settings())
            met = compare(load_settings(), folder, peers)
        finally:
            (stack.down if options.keep else stack.reset)(load_settings())
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()

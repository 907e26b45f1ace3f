"""`lakebill storage --inventory` on one and five million objects: its time and peak memory.

Two fifths of the objects are named by real manifests, which go in a scratch bucket of the running
lab's store (`make up`). The rest are orphans, dropped tables' files and other people's.

    python -m benchmarks.storage_inventory [--keep DIR]
"""

import argparse
import gzip
import json
import os
import sys
import tempfile
import uuid
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pyiceberg.catalog import load_catalog

from benchmarks.storage_lake import data_file, table_files
from benchmarks.timing import time_lakebill
from lakebill.connections.store import Stores
from lakebill.settings import load_settings
from lakebill.units import GIB, format_bytes

BUCKET = "scratch-inventory"
SIZES = (1_000_000, 5_000_000)
TARGET_MEMORY_BYTES = 2 * GIB
TARGET_GROWTH = 1.25  # in time for each object, from the small size to the large
COMMITS, FILES_PER_COMMIT, ROWS_PER_PART = 10, 1_000, 1_000_000
LIVE = COMMITS * FILES_PER_COMMIT
GROUP = {
    "current": LIVE,
    "metadata": 3 * COMMITS,
    "orphan": 2_970,
    "ownerless": 10_000,
    "other": 2_000,
}


def uris(prefix, groups, stores, catalog):
    """For each group: a live table with orphans, a dropped table, and other people's files."""

    def daily(folder, count):
        return [data_file(folder).replace("/data/", f"/data/day={n % 365}/") for n in range(count)]

    for number in range(groups):
        folder = f"{prefix}/ns/t{number}-{uuid.uuid4().hex}"
        commits = [daily(folder, FILES_PER_COMMIT) for _ in range(COMMITS)]
        yield from (uri for files in commits for uri in files)
        for uri, content in table_files(folder, commits):
            stores.s3.write(uri, content)
            yield uri
        catalog.register_table(("ns", f"t{number}"), uri)
        yield from daily(folder, GROUP["orphan"])
        dropped = f"{prefix}/ns/dropped{number}-{uuid.uuid4().hex}"
        yield f"{dropped}/metadata/00000-{uuid.uuid4()}.metadata.json"
        yield from daily(dropped, GROUP["ownerless"] - 1)
        yield from (f"{prefix}/exports/{uuid.uuid4()}/part.csv" for _ in range(GROUP["other"]))


def write_inventory(folder, objects):
    rows = (
        '"{}","{}","1000","2026-10-04T01:00:00.000Z"\n'.format(*uri[5:].split("/", 1))
        for uri in objects
    )
    files = []
    while part := "".join(islice(rows, ROWS_PER_PART)):
        files.append({"key": f"{len(files)}.csv.gz"})
        (folder / files[-1]["key"]).write_bytes(gzip.compress(part.encode(), compresslevel=1))
    manifest = {"fileFormat": "CSV", "fileSchema": "Bucket, Key, Size, LastModifiedDate"}
    (folder / "manifest.json").write_text(json.dumps(manifest | {"files": files}))


def measure(size, folder, prefix, s3_properties):
    properties = s3_properties | {"type": "sql", "uri": f"sqlite:///{folder}/catalog.db"}
    groups = size // sum(GROUP.values())
    if not (folder / "manifest.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "catalog.db").unlink(missing_ok=True)
        catalog = load_catalog("bench", **properties)
        catalog.create_namespace("ns")
        write_inventory(folder, uris(prefix, groups, Stores(s3_properties), catalog))
    audit = time_lakebill(
        *("storage", "--prefix", prefix, "--inventory", "manifest.json", "--json"),
        cwd=folder,
        LAKEBILL_LEDGER="ledger",
        LAKEBILL_CATALOG="bench",
        LAKEBILL_CATALOG_PROPERTIES=json.dumps(properties),
    )
    seconds, peak_bytes = audit.seconds, audit.peak_bytes

    classes = json.loads(audit.output)["classes"]
    right = all(classes[name]["objects"] == count * groups for name, count in GROUP.items())
    print(f"{size:,} objects: {seconds:.1f} s, peak {format_bytes(peak_bytes)}, all right: {right}")
    return seconds / size, right and peak_bytes < TARGET_MEMORY_BYTES


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="keep the input here, and its bucket, for reuse")
    keep = parser.parse_args().keep
    properties = {
        k: v for k, v in load_settings().catalog_properties.items() if k.startswith("s3.")
    }
    if "s3.endpoint" not in properties:
        sys.exit("Run this in a lab, after `make up`.")
    store, results = Stores(properties).s3, []
    with suppress(
        store.client.exceptions.BucketAlreadyExists, store.client.exceptions.BucketAlreadyOwnedByYou
    ):
        store.client.create_bucket(Bucket=BUCKET)
    try:
        for size in SIZES:
            with tempfile.TemporaryDirectory() as scratch:
                folder = (keep or Path(scratch)).absolute() / str(size)
                results.append(measure(size, folder, f"s3://{BUCKET}/{size}", properties))
    finally:
        if not keep:
            store.delete([found.uri for found in store.objects(f"s3://{BUCKET}")])
            store.client.delete_bucket(Bucket=BUCKET)
    growth = results[-1][0] / results[0][0]
    print(
        f"time for each object: {growth:.2f}x at the larger size (target {TARGET_GROWTH}x at most)"
    )
    print(f"load average: {os.getloadavg()[0]:.1f}")
    sys.exit(0 if growth <= TARGET_GROWTH and all(met for _, met in results) else 1)


if __name__ == "__main__":
    main()

"""A storage audit from an S3 inventory.

Real manifests name two fifths of the objects in a CSV inventory. The rest are orphans, dropped
tables' files and other people's. The targets are 2 GiB, and at most 1.25x the time for each object
at the larger size.
"""

import gzip
import json
import uuid
from itertools import islice

from pyiceberg.catalog import load_catalog

from benchmarks.labs import running_lab
from benchmarks.sheet import sheet
from benchmarks.storage_lake import data_file, table_files
from benchmarks.timing import time_lakebill
from lakebill.connections.store import Stores
from lakebill.units import GIB, format_bytes

SIZES = (1_000_000, 5_000_000)
TARGET_MEMORY_BYTES = 2 * GIB
TARGET_GROWTH = 1.25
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


def audit(size, folder, s3_properties):
    properties = s3_properties | {"type": "sql", "uri": f"sqlite:///{folder}/catalog.db"}
    prefix, groups = f"s3://lake/{size}", size // sum(GROUP.values())
    folder.mkdir()
    catalog = load_catalog("bench", **properties)
    catalog.create_namespace("ns")
    write_inventory(folder, uris(prefix, groups, Stores(s3_properties), catalog))
    timing = time_lakebill(
        *("storage", "--prefix", prefix, "--inventory", "manifest.json", "--json"),
        cwd=folder,
        LAKEBILL_STATE_DIR="state",
        LAKEBILL_CATALOG="bench",
        LAKEBILL_CATALOG_PROPERTIES=json.dumps(properties),
    )
    classes = json.loads(timing.output)["classes"]
    assert all(classes[name]["objects"] == count * groups for name, count in GROUP.items())
    return timing


def main(figures, settings, folder):
    s3_properties = {k: v for k, v in settings.catalog_properties.items() if k.startswith("s3.")}
    timings = {size: audit(size, folder / str(size), s3_properties) for size in SIZES}
    allowed_seconds_each = TARGET_GROWTH * timings[SIZES[0]].seconds / SIZES[0]
    figures.table(
        ["Objects", "Seconds", "Peak memory"],
        (
            [
                f"{size:,}",
                figures.held(run.seconds <= allowed_seconds_each * size, f"{run.seconds:.1f}"),
                figures.held(run.peak_bytes < TARGET_MEMORY_BYTES, format_bytes(run.peak_bytes)),
            ]
            for size, run in timings.items()
        ),
    )


if __name__ == "__main__":
    with sheet(__doc__) as figures, running_lab() as lab:
        main(figures, *lab)

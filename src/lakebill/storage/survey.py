"""Objects and references side by side in DuckDB, which spills to disk however large the lake."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow

from lakebill import duck
from lakebill.connections.store import StoredObject, resolve
from lakebill.files import sql_beside
from lakebill.iceberg import Entry, Listing, Owner, Walk, list_catalog
from lakebill.storage.warehouse import Warehouse

QUARANTINE_FOLDER = "_lakebill_quarantine"
MEMORY_LIMIT = "1GiB"
THREADS = 4  # each needs its own share of the memory
BATCH_ROWS = 100_000


class Survey:
    """Add the objects, then read the catalogs, then classify.

    In that order, a file committed meanwhile is referenced or not listed, never listed alone.
    """

    def __init__(self, warehouse: Warehouse, db: duckdb.DuckDBPyConnection, walk: Walk) -> None:
        self.warehouse = warehouse
        self.db = db
        self.walk = walk
        self.listings: dict[str, Listing] = {}
        db.execute(sql_beside(__file__, "schema"))
        self.set("prefix", warehouse.prefix)
        self.set("quarantine_marker", f"/{QUARANTINE_FOLDER}/")
        db.execute("SET VARIABLE raw_folders = ?::VARCHAR[]", [warehouse.raw_folders])

    def set(self, variable: str, value: object) -> None:
        self.db.execute(f"SET VARIABLE {variable} = ?", [value])

    def any(self, query: str) -> bool:
        return bool(self.db.execute(f"{query} LIMIT 1").fetchall())

    def insert(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        rows = iter(rows)
        while batch := list(islice(rows, BATCH_ROWS)):
            schema = self.db.table(table).limit(0).to_arrow_table().schema
            columns = pyarrow.table(list(zip(*batch, strict=True)), schema=schema)
            self.db.from_arrow(columns).insert_into(table)

    def add_objects(self, objects: Iterable[StoredObject], state: str | None = None) -> None:
        self.insert("objects", ((*stored, state) for stored in objects))

    def read_catalogs(self) -> None:
        """References only accumulate: reading again can keep more files, never fewer."""
        self.listings = {catalog.name: list_catalog(catalog) for catalog in self.warehouse.catalogs}
        self.insert("refs", self.walk.visit(self.entries))

    @property
    def entries(self) -> list[Entry]:
        return [entry for listing in self.listings.values() for entry in listing.entries]

    @property
    def has_views(self) -> bool:
        return all(listing.has_views for listing in self.listings.values())

    @property
    def failures(self) -> list[str]:
        """What could not be read. A commit, drop or expiry in mid-read can cause these too."""
        unlisted = [why for listing in self.listings.values() for why in sorted(listing.failures)]
        return unlisted + [
            f"{'.'.join(self._label(owner))} cannot be read: {owner.failure}"
            for owner in self.walk.failed
        ]

    def classify(self, listed_whole: bool = True) -> list[str]:
        """Makes the view `classed`, and returns every reason to doubt it."""
        self.db.execute("TRUNCATE owned_folders; TRUNCATE owners")
        self.insert("owners", ((owner.id, *self._label(owner)) for owner in self.walk.visited))
        self.insert("owned_folders", _owned_folders(self.walk.owners.values()))
        self.set("all_owners_placed", not any(each.failures for each in self.listings.values()))
        self.set("listed_whole", listed_whole)
        self.db.execute(sql_beside(__file__, "classify"))
        return self.failures + list(self._doubts())

    def _doubts(self) -> Iterator[str]:
        prefix = self.warehouse.prefix
        for name, listing in self.listings.items():
            if not listing.entries and not listing.failures:
                yield f"the catalog {name} lists no table or view: check its name and your grants"
            unnamed = {
                entry.catalog
                for entry in listing.neighbours
                if entry.catalog not in self.listings
                and resolve(entry.metadata_location).startswith(f"{prefix}/")
            }
            for other in sorted(unnamed):
                yield f"the catalog {other} also has tables under {prefix}: add --catalog {other}"
        inside = "FROM owned_folders WHERE is_within(path_of(uri), path_of(getvariable('prefix')))"
        if self.walk.owners and not self.any(inside):
            yield f"no listed table is located under {prefix}: check the catalog, or widen --prefix"
        if not self.any("FROM unlisted"):
            return
        for referenced, listed, class_name in self.db.execute(
            sql_beside(__file__, "misspelled")
        ).fetchall():
            remedy = (
                "run `lakebill sweep --restore` on that quarantine's plan"
                if class_name == "quarantine"
                else "give --prefix as the tables spell it, and wide enough to hold both"
            )
            yield f"a table references {referenced}, perhaps the same file as {listed}: {remedy}"

    def _label(self, owner: Owner) -> tuple[str, str]:
        catalog, namespace, name, _ = owner.entry
        return f"{catalog}.{namespace}" if len(self.listings) > 1 else namespace, name


@contextmanager
def open_survey(
    warehouse: Warehouse,
    *,
    expire_after: timedelta = timedelta(),
    read: Callable[[str], bytes] | None = None,
) -> Iterator[Survey]:
    with TemporaryDirectory(prefix="lakebill-") as folder, duck.connect() as db:
        db.execute("SET temp_directory = ?", [str(Path(folder, "spill"))])
        db.execute(f"""
            SET memory_limit = '{MEMORY_LIMIT}';
            SET threads = least(current_setting('threads'), {THREADS});
            SET preserve_insertion_order = false;
            SET enable_progress_bar = false;
            SET TimeZone = 'UTC'""")
        yield Survey(warehouse, db, Walk(read or warehouse.stores.read, expire_after))


def _owned_folders(owners: Iterable[Owner]) -> Iterator[tuple[str, int, str, bool, bool]]:
    for owner in owners:
        metadata = owner.metadata
        if metadata is None:
            folder = resolve(owner.entry.metadata_location).rsplit("/", 2)[0]
            yield folder, owner.id, "table", False, False
            continue
        flags = metadata.gc_enabled, owner.failure is None
        home = resolve(metadata.location).rstrip("/")
        yield home, owner.id, "view" if metadata.is_view else "table", *flags
        for path in map(resolve, metadata.write_paths):
            if path.rstrip("/") not in (f"{home}/data", f"{home}/metadata"):
                yield path, owner.id, "write_path", *flags

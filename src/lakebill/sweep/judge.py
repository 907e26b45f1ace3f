"""Which objects may go. Planning, applying and purging all ask here, each time afresh."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from lakebill.connections.calls import first_line, in_parallel
from lakebill.connections.store import StoreError
from lakebill.files import sql_beside
from lakebill.iceberg import Entry, Walk, list_catalog
from lakebill.storage.survey import Survey
from lakebill.sweep.plan_file import Planned
from lakebill.sweep.unlisted import UnlistedMetadata

UNREADABLE = "the folder has metadata that cannot be read as Iceberg's"


class DoubtError(Exception):
    """Something could not be established, so nothing may be removed."""

    def __init__(self, *doubts: str) -> None:
        more = f" (and {len(doubts) - 1:,} more: see `lakebill storage`)" if doubts[1:] else ""
        super().__init__(doubts[0] + more)


@dataclass(frozen=True)
class Left:
    """Objects left alone for one reason."""

    reason: str
    objects: int
    bytes: int
    largest_folder: str


class Judge:
    def __init__(
        self,
        survey: Survey,
        read: Callable[[str], bytes],
        *,
        untouched_since: datetime,
        sole_owner: bool,
    ) -> None:
        self._survey, self._db, self._read = survey, survey.db, read
        self._untouched_since, self._sole_owner = untouched_since, sole_owner
        self._unlisted = UnlistedMetadata(read)

    def weigh(self, listed_whole: bool = True) -> None:
        """Judge the survey's objects against the catalogs as they are now."""
        # Twice, since a listing can miss a table that is renamed or replaced as it runs.
        self._survey.read_catalogs()
        self._survey.read_catalogs()
        if doubts := self._survey.classify(listed_whole):
            raise DoubtError(*doubts)
        self._db.execute(
            sql_beside(__file__, "candidates"),
            {"untouched_since": self._untouched_since, "sole_owner": self._sole_owner},
        )
        self._leave_folders(self._damaged_folders())
        self._leave_folders(self._unproven_folders())
        self._leave_folders(self._folders_with_hidden_tables())
        self._leave_what_unlisted_tables_reach()

    def cleared(self, limit: int | None = None) -> list[Planned]:
        """A folder's data comes before its metadata, which is the proof of what the data is."""
        rows = self._db.execute(
            """SELECT uri, size_bytes, modified_at, class, folder FROM candidates
            WHERE left_because IS NULL ORDER BY folder, is_metadata_json(name_of(uri)), uri
            LIMIT ?""",
            [limit],
        )
        return [Planned(*row) for row in rows.fetchall()]

    def left(self) -> list[Left]:
        return [Left(*row) for row in self._db.execute(sql_beside(__file__, "left")).fetchall()]

    def reasons(self) -> dict[str, str]:
        """Why each object that is still there may not go."""
        return dict(self._db.execute(sql_beside(__file__, "reasons")).fetchall())

    def _damaged_folders(self) -> Iterator[tuple[str, str]]:
        """Where a table has lost a file, one of its orphans may be what repairs it."""
        unlisted = self._db.execute(sql_beside(__file__, "missing")).fetchall()
        found = in_parallel(self._survey.warehouse.store.stat, (path for _, path in unlisted))
        for (folder, _), stored in zip(unlisted, found, strict=True):
            if stored is None:
                yield folder, "the table references data files that do not exist"

    def _unproven_folders(self) -> Iterator[tuple[str, str]]:
        """Owner-less folders whose newest metadata file does not show a dropped table or view."""
        newest = self._db.execute(
            sql_beside(__file__, "newest_metadata"), {"cleared": True}
        ).fetchall()
        heard = self._unlisted.hear([uri for _, uri in newest])
        for (folder, _), said in zip(newest, heard, strict=True):
            if said.location is None:
                yield folder, UNREADABLE
            elif self._path(said.location) != folder:
                yield folder, "a copy of a table located elsewhere, such as a backup"
            elif not said.gc_enabled:
                yield folder, "the table sets gc.enabled=false"
            elif said.is_materialized_view:
                yield folder, "a materialized view's storage, which catalogs hide"
            elif not said.has_snapshots and not self._survey.has_views:
                yield folder, "may be a view's, and the catalog cannot list its views"

    def _folders_with_hidden_tables(self) -> Iterator[tuple[str, str]]:
        """Ask by name for the tables that the folders suggest: a listing can stop short."""
        suspects = self._db.execute(sql_beside(__file__, "suspects")).fetchall()
        for catalog in self._survey.warehouse.catalogs:
            listed = _names(self._survey.listings[catalog.name].entries)
            for namespace, table, folders in suspects:
                name = f"{namespace}.{table}"
                if name.casefold() in listed:
                    continue
                try:
                    exists = catalog.table_exists((namespace, table))
                except Exception as error:  # each kind of catalog raises its own client's errors
                    why = f"the catalog would not say if the table exists: {first_line(error)}"
                    yield from ((folder, why) for folder in folders)
                    continue
                # List again, in case it was created a moment ago.
                if exists and name.casefold() not in _names(list_catalog(catalog).entries):
                    raise DoubtError(
                        f"the catalog {catalog.name} has the table {name} but does not list it, "
                        "so it may be hiding others: check your grants and its paging"
                    )

    def _leave_what_unlisted_tables_reach(self) -> None:
        """An unlisted table may be alive, and share a live table's folder or files."""
        if not self._survey.any("FROM candidates WHERE left_because IS NULL"):
            return
        strays = self._db.execute(
            sql_beside(__file__, "strays"), {"sole_owner": self._sole_owner}
        ).fetchall()
        spared = self._db.execute(
            sql_beside(__file__, "newest_metadata"), {"cleared": False}
        ).fetchall()
        folders = {uri: folder for folder, uri in strays + spared}
        live = self._survey.walk
        uris = [uri for _, uri in spared]
        uris += self._unlisted.possibly_alive(
            [uri for _, uri in strays], live.owners.values(), uris
        )
        walk = Walk(self._read)
        walk.manifests_read |= live.manifests_read
        reached = walk.visit(Entry("", "", "", uri) for uri in uris)
        self._db.execute("CREATE OR REPLACE TABLE reached (uri VARCHAR)")
        self._survey.insert("reached", ((reference.uri,) for reference in reached))
        self._db.execute(sql_beside(__file__, "leave_reached"))
        # A missing file shows a table to be dead. Any other failure leaves that open.
        unread = [owner for owner in walk.failed if not isinstance(owner.error, FileNotFoundError)]
        self._leave_folders(
            (folders[owner.entry.metadata_location], UNREADABLE) for owner in unread
        )
        for owner in unread:
            if isinstance(owner.error, StoreError | OSError):
                raise DoubtError(str(owner.failure))

    def _leave_folders(self, reasons: Iterator[tuple[str, str]]) -> None:
        if not (found := list(reasons)):
            return
        self._db.execute("CREATE OR REPLACE TABLE spared (folder VARCHAR, reason VARCHAR)")
        self._survey.insert("spared", found)
        self._db.execute(
            """UPDATE candidates SET left_because = reason FROM spared
            WHERE candidates.folder = spared.folder AND left_because IS NULL"""
        )

    def _path(self, location: str) -> str:
        query = self._db.execute("SELECT rtrim(path_of(?), '/')", [location])
        return str(query.fetchall()[0][0])


def _names(entries: list[Entry]) -> set[str]:
    return {f"{entry.namespace}.{entry.name}".casefold() for entry in entries}

"""One plan's quarantine. The store itself says what is in it, so a kill can confuse nothing.

An object is never deleted from one place until a listing has shown it whole in the other.
"""

import json
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from lakebill.connections.calls import in_parallel
from lakebill.connections.store import StoredObject, StoreError
from lakebill.errors import LakebillError
from lakebill.files import sync
from lakebill.storage.survey import QUARANTINE_FOLDER
from lakebill.storage.warehouse import Warehouse
from lakebill.sweep.plan_file import FORMAT_VERSION
from lakebill.units import utc_now


class Journal:
    """A line for each step, synced before the step is taken."""

    def __init__(self, plan_path: Path) -> None:
        self.path = plan_path.with_name(f"{plan_path.name}.log")

    def note(self, event: str, **details: object) -> None:
        line = {"format_version": FORMAT_VERSION, "at": f"{utc_now().isoformat()}Z", "event": event}
        self.path.touch()
        size_bytes = self.path.stat().st_size
        try:
            with self.path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(line | details) + "\n")
            sync(self.path)
        except OSError as error:
            os.truncate(self.path, size_bytes)  # half a line would spoil the next one too
            raise LakebillError(f"Cannot write the log {self.path}: {error.strerror}.") from error


class Quarantine:
    """Objects are known here by the URI that they came from."""

    def __init__(self, warehouse: Warehouse, plan_id: str, journal: Journal) -> None:
        self._warehouse, self._store, self._journal = warehouse, warehouse.store, journal
        self.folder = f"{warehouse.prefix}/{QUARANTINE_FOLDER}/{plan_id}"
        self._files = f"{self.folder}/files"
        self._plan_copy = f"{self.folder}/plan.json"

    def contents(self) -> dict[str, StoredObject]:
        return {
            self._warehouse.prefix + copy.uri.removeprefix(self._files): copy
            for copy in self._store.objects(self._files)
        }

    def read_through(self, uri: str) -> bytes:
        """Read a file as if it had never been moved."""
        try:
            return self._warehouse.stores.read(uri)
        except FileNotFoundError:
            if not uri.startswith(f"{self._warehouse.prefix}/"):
                raise
            return self._store.read(self._place(uri))

    def copy_in(self, originals: Collection[StoredObject], plan_text: bytes) -> list[str]:
        """Returns the failures."""
        if not originals:
            return []
        self._store.write(self._plan_copy, plan_text)
        self._journal.note("copy to quarantine", uris=[original.uri for original in originals])
        return self._copy((original, self._place(original.uri)) for original in originals)

    def remove_originals(self, uris: list[str]) -> None:
        if uris:
            self._journal.note("remove originals", uris=uris)
            self._store.delete(uris)

    def put_back(self, copies: dict[str, StoredObject]) -> tuple[list[str], list[str]]:
        """Never writes over anything. Returns the URIs restored, and the failures."""
        if not copies:
            return [], []
        self._journal.note("restore", uris=list(copies))
        before = self._originals(copies)
        absent = [uri for uri in copies if before[uri] is None]
        failures = self._copy((copies[uri], uri) for uri in absent)
        after = self._originals(absent)
        restored = [uri for uri in absent if _same_size(after[uri], copies[uri])]
        never_left = []
        for uri in copies.keys() - absent:
            if self._is_same(before[uri], copies[uri]):
                never_left.append(uri)
            else:
                failures.append(f"another file is now at {uri}; the old one is {copies[uri].uri}")
        self.discard(restored + never_left, "discard restored copies")
        return restored, failures

    def discard(self, uris: list[str], event: str) -> None:
        if uris:
            self._journal.note(event, uris=uris)
            self._store.delete([self._place(uri) for uri in uris])

    def tidy(self) -> None:
        """Leave nothing billable of an empty quarantine, not even its own old versions."""
        if not self.contents():
            self._store.delete([self._plan_copy])
            if self.keeps_versions():
                self._store.delete_noncurrent_versions(self.folder)

    def keeps_versions(self) -> bool | None:
        try:
            return self._store.keeps_versions(self.folder)
        except StoreError:
            return None

    def _place(self, uri: str) -> str:
        return self._files + uri.removeprefix(self._warehouse.prefix)

    def _originals(self, uris: Collection[str]) -> dict[str, StoredObject | None]:
        return dict(zip(uris, in_parallel(self._store.stat, uris), strict=True))

    def _is_same(self, original: StoredObject | None, copy: StoredObject) -> bool:
        if original is None or original.size_bytes != copy.size_bytes:
            return False
        # Not written since the copy was made, or else compared in full.
        return original.modified_at < copy.modified_at.replace(microsecond=0) or (
            self._store.read(original.uri) == self._store.read(copy.uri)
        )

    def _copy(self, moves: Iterable[tuple[StoredObject, str]]) -> list[str]:
        def attempt(move: tuple[StoredObject, str]) -> str | None:
            try:
                self._store.copy(*move)
            except FileNotFoundError:
                pass  # someone else removed it
            except (StoreError, OSError) as error:
                return str(error).rstrip(".")
            return None

        return list(filter(None, in_parallel(attempt, moves)))


def _same_size(original: StoredObject | None, copy: StoredObject) -> bool:
    return original is not None and original.size_bytes == copy.size_bytes

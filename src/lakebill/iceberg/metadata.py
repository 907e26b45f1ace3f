"""The parts of a table's or view's metadata file that name other files."""

import gzip
import zlib
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lakebill.files import describe_invalid

NEWEST_FORMAT_VERSION = 3
WRITE_PATH_PROPERTIES = (
    "write.data.path",
    "write.metadata.path",
    "write.object-storage.path",
    "write.folder-storage.path",
)


class NewerFormatError(ValueError):
    """A later version of Iceberg may name files in ways that this code cannot see."""


class Reach(IntEnum):
    """Why a snapshot, and so a file, is kept. The lowest that applies counts."""

    CURRENT = 0
    RETAINED = 1  # by a branch, a tag or its age
    EXPIRABLE = 2


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"))


class Snapshot(_Part):
    snapshot_id: int
    parent_snapshot_id: int | None = None
    timestamp_ms: int
    manifest_list: str | None = None
    manifests: list[str] | None = None  # format version 1 may name them inline
    summary: dict[str, Any] | None = None


class Ref(_Part):
    snapshot_id: int
    type: str = "branch"
    min_snapshots_to_keep: int | None = None
    max_snapshot_age_ms: int | None = None
    max_ref_age_ms: int | None = None


class Statistics(_Part):
    snapshot_id: int
    statistics_path: str


class LogEntry(_Part):
    metadata_file: str


class Metadata(_Part):
    format_version: int = Field(ge=1, le=NEWEST_FORMAT_VERSION)
    location: str
    view_uuid: str | None = None
    properties: dict[str, Any] = {}
    current_snapshot_id: int | None = None
    snapshots: list[Snapshot] = []
    refs: dict[str, Ref] = {}
    statistics: list[Statistics] = []
    partition_statistics: list[Statistics] = []
    metadata_log: list[LogEntry] = []

    @property
    def is_view(self) -> bool:
        return self.view_uuid is not None

    @property
    def gc_enabled(self) -> bool:
        return str(self.properties.get("gc.enabled", "true")).lower() == "true"

    @property
    def write_paths(self) -> list[str]:
        return [path for name in WRITE_PATH_PROPERTIES if (path := self.properties.get(name))]

    @property
    def heads(self) -> dict[str, Ref]:
        """The branches and tags. Older writers leave `main` out of `refs`."""
        if self.current_snapshot_id in (None, -1) or "main" in self.refs:
            return self.refs
        return self.refs | {"main": Ref.model_construct(snapshot_id=self.current_snapshot_id)}

    def reaches(self, now: datetime, expire_after: timedelta) -> dict[int, Reach]:
        """Each snapshot's standing under Iceberg's rules for expiry at this age."""
        now_ms = now.replace(tzinfo=UTC).timestamp() * 1000
        age_ms = expire_after.total_seconds() * 1000
        by_id = {snapshot.snapshot_id: snapshot for snapshot in self.snapshots}
        kept, on_a_branch = set(), set()
        for name, ref in self.heads.items():
            head = by_id[ref.snapshot_id]
            ref_age_ms = ref.max_ref_age_ms or self._number("history.expire.max-ref-age-ms")
            if name != "main" and ref_age_ms and now_ms - head.timestamp_ms > ref_age_ms:
                continue
            kept.add(head.snapshot_id)
            if ref.type != "branch":
                continue
            at_least = ref.min_snapshots_to_keep or self._number(
                "history.expire.min-snapshots-to-keep"
            )
            for depth, snapshot in enumerate(_ancestry(head, by_id)):
                on_a_branch.add(snapshot.snapshot_id)
                young = now_ms - snapshot.timestamp_ms <= (ref.max_snapshot_age_ms or age_ms)
                if young or depth < at_least:
                    kept.add(snapshot.snapshot_id)
        for snapshot_id in by_id.keys() - on_a_branch:
            if now_ms - by_id[snapshot_id].timestamp_ms <= age_ms:
                kept.add(snapshot_id)

        def reach(snapshot_id: int) -> Reach:
            if snapshot_id == self.current_snapshot_id:
                return Reach.CURRENT
            return Reach.RETAINED if snapshot_id in kept or not self.gc_enabled else Reach.EXPIRABLE

        return {snapshot_id: reach(snapshot_id) for snapshot_id in by_id}

    def _number(self, name: str) -> int:
        value = str(self.properties.get(name))
        return int(value) if value.isdecimal() else 0


def _ancestry(head: Snapshot, by_id: dict[int, Snapshot]) -> list[Snapshot]:
    line = [head]
    while len(line) < len(by_id) and (parent := by_id.get(line[-1].parent_snapshot_id or 0)):
        line.append(parent)
    return line


def parse_metadata(content: bytes) -> Metadata:
    """Raises ValueError unless every snapshot can be followed."""
    try:
        is_gzip = content.startswith(b"\x1f\x8b")
        metadata = Metadata.model_validate_json(gzip.decompress(content) if is_gzip else content)
    except ValidationError as error:
        if any(problem["type"] == "less_than_equal" for problem in error.errors()):
            raise NewerFormatError(
                f"its format-version is above {NEWEST_FORMAT_VERSION}; upgrade lakebill"
            ) from error
        raise ValueError(describe_invalid(error)) from error
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"bad gzip: {error}") from error
    snapshots = {snapshot.snapshot_id: snapshot for snapshot in metadata.snapshots}
    for name, ref in metadata.heads.items():
        if ref.snapshot_id not in snapshots:
            raise ValueError(f"{name} points to the snapshot {ref.snapshot_id}, which is missing")
    for snapshot in snapshots.values():
        if snapshot.manifest_list is None and snapshot.manifests is None:
            raise ValueError(f"the snapshot {snapshot.snapshot_id} names no manifests")
    return metadata

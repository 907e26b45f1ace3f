"""A snapshot's data files, and which of them a set of domains leaves to be read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any

from pyiceberg.conversions import from_bytes
from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError
from pyiceberg.manifest import DataFile, ManifestContent, ManifestFile
from pyiceberg.schema import Schema
from pyiceberg.table import Table
from pyiceberg.table.snapshots import Snapshot
from pyiceberg.transforms import IdentityTransform
from pyiceberg.typedef import Record
from pyiceberg.types import (
    DoubleType,
    IcebergType,
    ListType,
    MapType,
    NestedField,
    PrimitiveType,
    StructType,
)

from lakebill.connections.calls import first_line
from lakebill.connections.catalog import open_catalog
from lakebill.errors import LakebillError
from lakebill.estimate.domains import Domain
from lakebill.settings import Settings

Domains = Mapping[int, Domain]  # by field id; a row must be in them all


class NotModelledError(Exception):
    """Why one table's bytes are unknown. The other tables can still be estimated."""


class Catalogs:
    """The Iceberg catalog behind each of Trino's: the configured one, or one of the same name."""

    def __init__(self, settings: Settings) -> None:
        self._open = cache(lambda name: open_catalog(settings, settings.catalog or name))
        self._table = cache(self._load)
        self._files = cache(self._snapshot)

    def open(self, catalog: str) -> None:
        """Raises LakebillError unless the catalog is configured and answers."""
        self._open(catalog)

    def files(
        self,
        catalog: str,
        identifier: tuple[str, ...],
        snapshot_id: int | None = None,
        as_of: datetime | None = None,
    ) -> "TableFiles":
        """The snapshot current at `as_of` if it is still kept, else the named or current one."""
        table = self._table(catalog, identifier)
        if as_of:
            then = table.snapshot_as_of_timestamp(int(as_of.replace(tzinfo=UTC).timestamp() * 1e3))
            is_current = snapshot_id == table.metadata.current_snapshot_id
            snapshot_id = then.snapshot_id if then and is_current else snapshot_id
        return self._files(catalog, identifier, snapshot_id)

    def _load(self, catalog: str, identifier: tuple[str, ...]) -> Table:
        opened = self._open(catalog)
        try:
            return opened.load_table(identifier)
        except (NoSuchTableError, NoSuchNamespaceError):
            raise NotModelledError(f"the catalog {opened.name} does not have it") from None
        except Exception as error:  # each kind of catalog raises its own client's errors
            raise LakebillError(
                f"Cannot load {'.'.join(identifier)} from the catalog {opened.name}: "
                f"{first_line(error)}. Check that the catalog and its store can be reached."
            ) from error

    def _snapshot(
        self, catalog: str, identifier: tuple[str, ...], snapshot_id: int | None
    ) -> "TableFiles":
        table = self._table(catalog, identifier)
        if snapshot_id is None:
            return TableFiles(table, table.current_snapshot())
        if snapshot := table.snapshot_by_id(snapshot_id):
            return TableFiles(table, snapshot)
        raise NotModelledError(
            f"the catalog's table lacks snapshot {snapshot_id}, which Trino reads"
        )


class TableFiles:
    def __init__(self, table: Table, snapshot: Snapshot | None) -> None:
        self.table, self.snapshot = table, snapshot
        is_past = snapshot and snapshot.snapshot_id != table.metadata.current_snapshot_id
        past_schema = table.schemas().get(snapshot.schema_id or 0) if snapshot and is_past else None
        self.schema = past_schema or table.schema()
        self._specs = table.specs()
        self._entries: dict[str, list[DataFile]] = {}

    @cached_property
    def leaves(self) -> list[int]:
        """The field id of each stored column, in the order that a file has them."""
        return leaf_ids(self.schema)

    def leaves_of(self, field_ids: Iterable[int]) -> set[int]:
        known = set(field_ids) & self.schema.field_ids
        return {leaf for field_id in known for leaf in _leaves(self.schema.find_field(field_id))}

    @cached_property
    def sort_ids(self) -> set[int]:
        return {field.source_id for field in self.table.sort_order().fields}

    @cached_property
    def identity_positions(self) -> dict[int, dict[int, int]]:
        """For each spec, the columns that are their own partition value, and where that is."""
        return {
            spec_id: {
                field.source_id: position
                for position, field in enumerate(spec.fields)
                if isinstance(field.transform, IdentityTransform)
            }
            for spec_id, spec in self._specs.items()
        }

    def in_partitions(self, domains: Domains) -> list[DataFile]:
        """The files of every partition that could hold a matching row."""
        wanted = {spec_id: self._partition_domains(spec_id, domains) for spec_id in self._specs}
        manifests = [
            manifest
            for manifest in self._manifests
            if manifest.content == ManifestContent.DATA
            and self._may_hold(manifest, wanted[manifest.partition_spec_id])
        ]
        with ThreadPoolExecutor(8) as pool:
            return [
                file
                for files in pool.map(self._read, manifests)
                for file in files
                if all(file.partition[at] in domain for at, domain in wanted[file.spec_id].items())
            ]

    def matching(self, files: Iterable[DataFile], domains: Domains) -> list[DataFile]:
        """Those of the files whose column statistics allow a matching row."""
        for field_id, domain in domains.items():
            files = filter(self._allowed_by(field_id, domain), files)
        return list(files)

    def deleted_by(self, file: DataFile) -> set[int] | None:
        """The columns that a file's partition has equality deletes on. None if no deletes."""
        if not self._deletes:
            return None
        found = [self._deletes.get(repr(partition)) for partition in (file.partition, Record())]
        return None if found == [None, None] else set().union(*filter(None, found))

    def bounds(self, file: DataFile, field_id: int) -> tuple[Any, Any]:
        """A column's least and greatest value in a file. None is unknown."""
        kind, lows, highs = self.schema.find_type(field_id), file.lower_bounds, file.upper_bounds
        return _decode(kind, (lows or {}).get(field_id)), _decode(kind, (highs or {}).get(field_id))

    def _allowed_by(self, field_id: int, domain: Domain) -> Callable[[DataFile], bool]:
        def is_allowed(file: DataFile) -> bool:
            nulls = (file.null_value_counts or {}).get(field_id)
            if domain.allows_null and nulls != 0:
                return True
            if nulls is not None and nulls == (file.value_counts or {}).get(field_id):
                return False
            return domain.overlaps(*self.bounds(file, field_id))

        return is_allowed

    def _partition_domains(self, spec_id: int, domains: Domains) -> dict[int, Domain]:
        projected = {
            position: domains[field.source_id].through(
                field.transform, self.schema.find_type(field.source_id)
            )
            for position, field in enumerate(self._specs[spec_id].fields)
            if field.source_id in domains
        }
        return {position: domain for position, domain in projected.items() if domain is not None}

    def _may_hold(self, manifest: ManifestFile, wanted: Mapping[int, Domain]) -> bool:
        for position, domain in wanted.items() if manifest.partitions else ():
            field = self._specs[manifest.partition_spec_id].fields[position]
            kind = field.transform.result_type(self.schema.find_type(field.source_id))
            summary = (manifest.partitions or [])[position]
            low, high = _decode(kind, summary.lower_bound), _decode(kind, summary.upper_bound)
            if not (domain.overlaps(low, high) or (domain.allows_null and summary.contains_null)):
                return False
        return True

    @cached_property
    def _manifests(self) -> list[ManifestFile]:
        return self.snapshot.manifests(self.table.io) if self.snapshot else []

    @cached_property
    def _deletes(self) -> dict[str, set[int]]:
        by_partition: dict[str, set[int]] = {}
        for manifest in self._manifests:
            for file in self._read(manifest) if manifest.content == ManifestContent.DELETES else ():
                by_partition.setdefault(repr(file.partition), set()).update(file.equality_ids or ())
        return by_partition

    def _read(self, manifest: ManifestFile) -> list[DataFile]:
        if manifest.manifest_path not in self._entries:
            entries = manifest.fetch_manifest_entry(self.table.io)
            self._entries[manifest.manifest_path] = [entry.data_file for entry in entries]
        return self._entries[manifest.manifest_path]


def leaf_ids(schema: Schema) -> list[int]:
    return [leaf for field in schema.fields for leaf in _leaves(field)]


def _leaves(field: NestedField) -> Iterator[int]:
    match field.field_type:
        case StructType() as struct:
            children = list(struct.fields)
        case ListType() as items:
            children = [items.element_field]
        case MapType() as pairs:
            children = [pairs.key_field, pairs.value_field]
        case _:
            children = []
            yield field.field_id
    for child in children:
        yield from _leaves(child)


def _decode(kind: IcebergType, bound: bytes | None) -> Any:
    if bound is None or not isinstance(kind, PrimitiveType):
        return None
    value: Any = from_bytes(kind, bound)
    return None if isinstance(kind, DoubleType) and value != value else value  # NaN bounds nothing

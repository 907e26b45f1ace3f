"""A table's partitioning and sort order, as they are or as they might be."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from pyiceberg import transforms, types
from pyiceberg.manifest import DataFile

from lakebill.connections.trino import quote_literal
from lakebill.estimate.physical import ROW_GROUP_BYTES
from lakebill.estimate.tables import TableFiles
from lakebill.sqltext.trees import column_sql

_PERIODS = ("year", "month", "day", "hour")
_BUCKETS = (4, 8, 16, 32, 64)


@dataclass(frozen=True)
class Field:
    """Of a partitioning."""

    source_id: int
    transform_name: str  # as Iceberg writes it: identity, day, bucket[8]

    @property
    def transform(self) -> transforms.Transform[Any, Any]:
        return transforms.parse_transform(self.transform_name)

    def is_time(self, table: TableFiles) -> bool:
        is_ordered = self.transform_name in ("identity", *_PERIODS)
        return is_ordered and bool(periods_of(table, self.source_id))

    def coarser(self, table: TableFiles) -> Iterator["Field"]:
        for field in periods_of(table, self.source_id) if self.is_time(table) else ():
            if field == self:
                return
            yield field

    def positions(self, table: TableFiles) -> dict[int, int]:
        """Where it is in a file's partition, for each of the table's specs that has it."""
        stored = {
            spec_id: [Field(f.source_id, str(f.transform)) for f in spec.fields]
            for spec_id, spec in table.table.specs().items()
        }
        return {id_: fields.index(self) for id_, fields in stored.items() if self in fields}

    def values_in(self, table: TableFiles, files: list[DataFile]) -> list[Any]:
        """Each file's partition value, or else that of its least row."""
        own, plain = self.positions(table), Field(self.source_id, "identity").positions(table)
        apply = self.transform.transform(table.schema.find_type(self.source_id))

        def value(file: DataFile) -> Any:
            if file.spec_id in own:
                return file.partition[own[file.spec_id]]
            if file.spec_id in plain:  # whole, where a text's bounds are cut short
                return apply(file.partition[plain[file.spec_id]])
            return apply(table.bounds(file, self.source_id)[0])

        return list(map(value, files))

    def sql(self, table: TableFiles) -> str:
        name = column_sql(column_name(table, self.source_id))
        function, _, argument = self.transform_name.removesuffix("]").partition("[")
        if function == "identity":
            return name
        return f"{function}({name}, {argument})" if argument else f"{function}({name})"


@dataclass(frozen=True)
class Design:
    """Rows stay together by the `merged` fields, and are dealt out by the `split` one."""

    merged: tuple[Field, ...]
    split: Field | None = None
    sort_id: int | None = None  # None keeps the table's order
    row_group_bytes: int = ROW_GROUP_BYTES

    @classmethod
    def of(cls, table: TableFiles) -> Self:
        fields = (Field(f.source_id, str(f.transform)) for f in table.table.spec().fields)
        return cls(tuple(field for field in fields if field.transform_name != "void"))

    @property
    def partitioning(self) -> tuple[Field, ...]:
        return (*self.merged, self.split) if self.split else self.merged

    def swapped(self, old: Field, *new: Field) -> Self:
        fields = (one for field in self.merged for one in (new if field == old else [field]))
        return replace(self, merged=tuple(fields))

    def coarser(self, table: TableFiles) -> Iterator[Self]:
        """With one field changed or left out, the least change first."""
        for field in self.merged:
            is_plain = field.transform_name == "identity" and not field.is_time(table)
            others = buckets_of(table, field.source_id) if is_plain else [*field.coarser(table)]
            yield from (self.swapped(field, other) for other in reversed(others))
        yield from map(self.swapped, self.merged)

    def time_field(self, table: TableFiles) -> Field | None:
        return next((field for field in self.merged if field.is_time(table)), None)

    def properties(self, table: TableFiles) -> dict[str, str]:
        """As Trino's SQL has them."""
        listed = {"partitioning": [field.sql(table) for field in self.partitioning]}
        if self.sort_id:
            listed["sorted_by"] = [column_sql(column_name(table, self.sort_id))]
        return {k: f"ARRAY[{', '.join(map(quote_literal, names))}]" for k, names in listed.items()}

    def describe(self, table: TableFiles) -> str:
        fields = ", ".join(field.sql(table) for field in self.partitioning)
        order = (
            f" and sorted by {column_sql(column_name(table, self.sort_id))}" if self.sort_id else ""
        )
        return (f"partitioned by {fields}" if fields else "not partitioned") + order


def periods_of(table: TableFiles, field_id: int) -> list[Field]:
    """The ways to partition by a date or time, the coarsest first. None for other types."""
    kind = table.schema.find_type(field_id)
    if isinstance(kind, types.DateType):
        return [Field(field_id, period) for period in _PERIODS[:-1]]
    is_time = isinstance(kind, types.TimestampType | types.TimestamptzType)
    return [Field(field_id, period) for period in _PERIODS if is_time]


def buckets_of(table: TableFiles, field_id: int) -> list[Field]:
    can_hash = transforms.BucketTransform(1).can_transform(table.schema.find_type(field_id))
    return [Field(field_id, f"bucket[{count}]") for count in _BUCKETS if can_hash]


def column_name(table: TableFiles, field_id: int) -> str:
    return (table.schema.find_column_name(field_id) or "").lower()

"""SQL for a value of any type: as eight bytes to hash, as the floats in it, and as text.

Trino's own hash of a row adds up its fields' hashes, so a checksum of rows misses values that
swap rows, and takes NULL for 0. Bytes joined end to end and then hashed have neither fault.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

Type = exp.DataType.Type

# Arbitrary, so that a value shares them with NULL no more often than two hashes collide.
_NULL_BYTES = "X'8f3a61c7d2094be5'"
_PARTS_A_METHOD = 30
_EXACT_DOUBLE_DIGITS = 15
_MICROSECOND_RANGE_SECONDS = 4e9  # this near to 1970, a double tells microseconds apart
_NO_FLOATS = "CAST(ARRAY[] AS array(row(double, boolean)))"


@dataclass(frozen=True)
class Value:
    sql: str
    type: exp.DataType
    depth: int = 0  # names the variables of its lambdas

    @classmethod
    def typed(cls, sql: str, trino_type: str) -> "Value":
        return cls(sql, exp.DataType.build(trino_type, dialect="trino", udt=True))

    @property
    def has_floats(self) -> bool:
        return any(
            kind.this in (Type.DOUBLE, Type.FLOAT) for kind in self.type.find_all(exp.DataType)
        )

    def eight_bytes(self, with_floats: bool = True) -> str:
        """Without its floats, all finite ones are alike."""
        return f"coalesce({self._bytes_or_null(with_floats)}, {_NULL_BYTES})"

    def floats(self) -> str:
        """An array with each finite float in it, and whether that was a real."""
        if not self.has_floats:
            return _NO_FLOATS
        if self.type.this is Type.STRUCT:
            return all_floats(self._fields)
        if self.type.this in (Type.ARRAY, Type.MAP):
            each = f"transform({self._items}, {self._item.sql} -> {self._item.floats()})"
            return f"coalesce(flatten({each}), {_NO_FLOATS})"
        pair = f"ROW(CAST({self.sql} AS double), {self.type.this is Type.FLOAT})"
        return f"IF(is_finite({self.sql}), ARRAY[{pair}], {_NO_FLOATS})"

    def text(self) -> str:
        match self.type.this:
            case Type.STRUCT:
                joined = f"'(' || array_join({all_texts(self._fields)}, ', ', 'NULL') || ')'"
                return f"IF({self.sql} IS NOT NULL, {joined})"
            case Type.ARRAY | Type.MAP:
                each = f"transform({self._items}, {self._item.sql} -> {self._item.text()})"
                return f"'[' || array_join({each}, ', ', 'NULL') || ']'"
            case Type.DOUBLE | Type.FLOAT:
                return f"IF({self.sql} IS NOT NULL, format('%s', {self.sql}))"
            case Type.JSON:
                return f"json_format({self.sql})"
            case Type.VARBINARY | Type.HLLSKETCH | Type.USERDEFINED:  # such as a tdigest
                return f"to_hex(CAST({self.sql} AS varbinary))"
        return f"CAST({self.sql} AS varchar)"

    def _bytes_or_null(self, with_floats: bool) -> str:
        value, as_text = self.sql, f"xxhash64(to_utf8({self.text()}))"
        match self.type.this:
            case Type.TINYINT | Type.SMALLINT | Type.INT | Type.BIGINT | Type.BOOLEAN:
                return f"to_big_endian_64(CAST({value} AS bigint))"
            case Type.DOUBLE | Type.FLOAT if with_floats:
                return f"to_ieee754_64({value} + 0e0)"  # which turns -0.0 into 0.0
            case Type.DOUBLE | Type.FLOAT:
                return f"to_ieee754_64(IF(is_finite({value}), 0e0, {value}))"
            case Type.DECIMAL if self._precision <= _EXACT_DOUBLE_DIGITS:
                return f"to_ieee754_64(CAST({value} AS double))"
            case Type.DATE:
                return f"to_big_endian_64(date_diff('day', DATE '1970-01-01', {value}))"
            case Type.TIMESTAMP if self._precision <= 6:
                seconds = f"to_unixtime(with_timezone({value}, 'UTC'))"
                is_exact = f"abs({seconds}) < {_MICROSECOND_RANGE_SECONDS}"
                return f"IF({is_exact}, to_ieee754_64({seconds}), {as_text})"
            case Type.STRUCT:
                return f"IF({value} IS NOT NULL, {hashed(self._fields, with_floats)})"
            case Type.ARRAY | Type.MAP:
                so_far, item = f"hash{self.depth}", self._item
                step = f"xxhash64({so_far} || {item.eight_bytes(with_floats)})"
                return (
                    f"reduce({self._items}, xxhash64(X''), "
                    f"({so_far}, {item.sql}) -> {step}, {so_far} -> {so_far})"
                )
        return as_text

    @property
    def _precision(self) -> int:
        return int(self.type.expressions[0].name)

    @property
    def _fields(self) -> list["Value"]:
        return [
            Value(f"{self.sql}[{number}]", field.args.get("kind") or field, self.depth)
            for number, field in enumerate(self.type.expressions, start=1)
        ]

    @property
    def _item(self) -> "Value":
        """An array's element, or a map's entry."""
        parts = [part.copy() for part in self.type.expressions]
        entry = exp.DataType(this=Type.STRUCT, expressions=parts)
        return Value(
            f"item{self.depth}", entry if self.type.this is Type.MAP else parts[0], self.depth + 1
        )

    @property
    def _items(self) -> str:
        """A map has no order, so its entries are given that of their keys' bytes."""
        if self.type.this is Type.ARRAY:
            return self.sql
        a, b = (
            Value(f"{name}{self.depth}[1]", self.type.expressions[0], self.depth + 1).eight_bytes()
            for name in "ab"
        )
        order = f"CASE WHEN {a} < {b} THEN -1 WHEN {a} > {b} THEN 1 ELSE 0 END"
        return f"array_sort(map_entries({self.sql}), (a{self.depth}, b{self.depth}) -> {order})"


def hashed(values: Sequence[Value], with_floats: bool = True) -> str:
    return f"xxhash64({_joined([value.eight_bytes(with_floats) for value in values])})"


def all_floats(values: Sequence[Value]) -> str:
    return _joined([value.floats() for value in values if value.has_floats] or [_NO_FLOATS])


def all_texts(values: Sequence[Value]) -> str:
    return _joined([f"ARRAY[{value.text()}]" for value in values])


def _joined(parts: Sequence[str]) -> str:
    """Trino compiles an expression into one Java method, of limited size, and a lambda apart."""
    if len(parts) > _PARTS_A_METHOD:
        starts = range(0, len(parts), _PARTS_A_METHOD)
        chunks = (_joined(parts[start : start + _PARTS_A_METHOD]) for start in starts)
        return _joined([f"transform(ARRAY[0], unused -> {chunk})[1]" for chunk in chunks])
    return parts[0] if len(parts) == 1 else f"concat({', '.join(parts)})"

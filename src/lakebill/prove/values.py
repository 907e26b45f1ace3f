"""SQL for a value of any type: as 64 bits to hash, as the floats in it, and as text.

Trino's own hash of a row adds up its fields' hashes, so a checksum of rows misses values that
swap rows, and takes NULL for 0. Hashing each value into the hash so far has neither fault.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from sqlglot import exp

Type = exp.DataType.Type

# The function behind checksum(). xxhash64() takes only bytes, and making them doubles the work.
_HASH = '"$operator$xx_hash_64"'
# Above these Trino holds a value in two words, and its hash takes some pairs for one another.
_ONE_WORD_PRECISION = {Type.DECIMAL: 18, Type.TIMESTAMP: 6}
_PARTS_A_METHOD = 30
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
        kinds = self.type.find_all(exp.DataType)
        return any(kind.this in (Type.DOUBLE, Type.FLOAT) for kind in kinds)

    def word(self, with_floats: bool = True) -> str:
        """A bigint. Without its floats, all finite ones are alike."""
        return f"coalesce({self._word_or_null(with_floats)}, {_arbitrary('NULL')})"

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

    def _word_or_null(self, with_floats: bool) -> str:
        value = self.sql
        match self.type.this:
            case Type.TINYINT | Type.SMALLINT | Type.INT | Type.BIGINT | Type.BOOLEAN:
                return f"CAST({value} AS bigint)"
            case Type.DOUBLE | Type.FLOAT if not with_floats:
                return f"{_HASH}(IF(is_finite({value}), 0e0, {value}))"
            case Type.DOUBLE | Type.FLOAT | Type.DATE | Type.VARBINARY:
                return f"{_HASH}({value})"  # which is one for all NaNs, and one for 0.0 and -0.0
            case Type.DECIMAL | Type.TIMESTAMP as kind if (
                self._precision <= _ONE_WORD_PRECISION[kind]
            ):
                return f"{_HASH}({value})"
            case Type.TIMESTAMPTZ if self._precision <= _ONE_WORD_PRECISION[Type.TIMESTAMP]:
                return _chained([f"{_HASH}({value})", f"{_HASH}(CAST({value} AS timestamp(6)))"])
            case Type.STRUCT:
                return f"IF({value} IS NOT NULL, {hashed(self._fields, with_floats)})"
            case Type.ARRAY | Type.MAP:
                so_far, item = f"hash{self.depth}", self._item
                step = f"({so_far}, {item.sql}) -> {_mixed(so_far, item.word(with_floats))}"
                return f"reduce({self._items}, {_arbitrary(step)}, {step}, {so_far} -> {so_far})"
        return f"{_HASH}({self.text()})"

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
        is_map = self.type.this is Type.MAP
        kind = exp.DataType(this=Type.STRUCT, expressions=parts) if is_map else parts[0]
        return Value(f"item{self.depth}", kind, self.depth + 1)

    @property
    def _items(self) -> str:
        """A map has no order, so its entries are given that of their keys' words."""
        if self.type.this is Type.ARRAY:
            return self.sql
        entry = self._item
        word_first = f"{entry.sql} -> ROW({entry._fields[0].word()}, {entry.sql})"
        order = "(a, b) -> CASE WHEN a[1] < b[1] THEN -1 WHEN a[1] > b[1] THEN 1 ELSE 0 END"
        in_order = f"array_sort(transform(map_entries({self.sql}), {word_first}), {order})"
        return f"transform({in_order}, pair -> pair[2])"


def hashed(values: Sequence[Value], with_floats: bool = True) -> str:
    return _in_methods([value.word(with_floats) for value in values], _chained)


def all_floats(values: Sequence[Value]) -> str:
    return _in_methods([v.floats() for v in values if v.has_floats] or [_NO_FLOATS], _joined)


def all_texts(values: Sequence[Value]) -> str:
    return _in_methods([f"ARRAY[{value.text()}]" for value in values], _joined)


def _in_methods(parts: Sequence[str], combine: Callable[[Sequence[str]], str]) -> str:
    """Trino compiles an expression into one Java method, of limited size, and a lambda apart."""
    if len(parts) <= _PARTS_A_METHOD:
        return combine(parts)
    starts = range(0, len(parts), _PARTS_A_METHOD)
    chunks = (combine(parts[start : start + _PARTS_A_METHOD]) for start in starts)
    return _in_methods([f"transform(ARRAY[0], unused -> {chunk})[1]" for chunk in chunks], combine)


def _joined(arrays: Sequence[str]) -> str:
    return arrays[0] if len(arrays) == 1 else f"concat({', '.join(arrays)})"


def _chained(words: Sequence[str]) -> str:
    """Each chain has a start of its own. With one, (a, ROW(a)) would cancel out for every a."""
    return reduce(_mixed, words, _arbitrary("".join(words)))


def _mixed(so_far: str, word: str) -> str:
    return f"{_HASH}(bitwise_xor({so_far}, {word}))"


def _arbitrary(label: str) -> str:
    """A constant that data meets no more often than two hashes collide."""
    digest = hashlib.blake2b(label.encode(), digest_size=8).digest()
    return f"BIGINT '{int.from_bytes(digest, signed=True)}'"

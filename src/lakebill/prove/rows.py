"""Comparing two results inside the engine as multisets, so order is free and duplicates count.

Each side runs once, and returns a count and a checksum for each of a fixed number of buckets. Only
the buckets that disagree are read again, to pair up their rows.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from lakebill.connections.trino import QueryFailedError, Result, Trino
from lakebill.errors import LakebillError
from lakebill.files import sql_beside
from lakebill.prove.result import SampleRow, Side, UnprovableError
from lakebill.prove.tolerance import Tolerance
from lakebill.prove.values import Value, all_floats, all_texts, hashed

BUCKETS = 4_096
SAMPLE_ROWS = 5  # of each side
MAX_COLUMNS = 500
# These bound Trino's memory. The first batch usually settles it, and so is the smaller.
FIRST_BATCH_VALUES = 2_000_000
BATCH_VALUES = 10_000_000

Column = tuple[str, str]  # name and type


class ColumnsDifferError(LakebillError):
    """A union would coerce the types, and hide the change."""


@dataclass(frozen=True)
class Comparison:
    columns: list[str]
    before: Side
    after: Side
    has_floats: bool
    is_identical: bool  # with no need of a tolerance
    only_before_rows: int = 0
    only_after_rows: int = 0
    is_fully_counted: bool = True  # if not, there are more such rows
    sample: list[SampleRow] = field(default_factory=list)

    @property
    def before_rows(self) -> int:
        return self.before.rows or 0

    @property
    def after_rows(self) -> int:
        return self.after.rows or 0

    @property
    def matched_rows(self) -> int | None:
        return self.before_rows - self.only_before_rows if self.is_fully_counted else None

    @property
    def same(self) -> bool:
        """Two empty results prove nothing."""
        return self.before_rows == self.after_rows == self.matched_rows != 0


def compare(
    trino: Trino,
    before_sql: str,
    after_sql: str,
    tolerance: Tolerance | None = None,
    columns: Sequence[str] | None = None,
) -> Comparison:
    """Of all the columns, or of those named. The queries run as they are given."""
    wanted = list(dict.fromkeys(name.lower() for name in columns or ()))
    before = _Result(trino, "BEFORE", before_sql, wanted)
    after = _Result(trino, "AFTER", after_sql, wanted)
    _require_same_columns(before.columns, after.columns)
    tallies = before.tally(), after.tally()
    sides = [Side.of([tally], sum(row[1] for row in tally.rows)) for tally in tallies]
    disputed = _disputed_buckets(*tallies)
    names = [name for name, _ in before.columns]
    found = Comparison(names, sides[0], sides[1], before.has_floats, is_identical=not disputed)

    is_known_to_differ = not before.has_floats or found.before_rows != found.after_rows
    try:
        for batch in _batches(disputed, len(names)):
            only_before, only_after, sample = _unmatched(
                before, after, batch, tolerance or Tolerance()
            )
            if sample:
                return replace(
                    found,
                    only_before_rows=only_before,
                    only_after_rows=only_after,
                    is_fully_counted=batch[-1] == list(disputed)[-1],
                    sample=sample,
                )
    except UnprovableError:
        if not is_known_to_differ:
            raise
        return replace(found, is_fully_counted=False)
    if disputed and is_known_to_differ:
        raise UnprovableError("The results differed, and then agreed: one varies from run to run.")
    return found


class _Result:
    """A query's result, with the compared columns renamed c0, c1 and so on."""

    def __init__(self, trino: Trino, side: str, sql: str, wanted: Sequence[str]) -> None:
        self.trino, self._side = trino, side
        described = trino.run(f"SELECT * FROM ({sql}\n) LIMIT 0").columns
        if len(described) > MAX_COLUMNS:
            raise UnprovableError(f"{side} has over {MAX_COLUMNS} columns. Prove it in parts.")
        names = [name.lower() for name, _ in described]
        if missing := [name for name in wanted if name not in names]:
            raise ColumnsDifferError(f"{side} has no column {missing[0]}.")
        places = [names.index(name) for name in wanted] if wanted else range(len(names))
        aliases = {place: f"c{number}" for number, place in enumerate(places)}
        values = [
            Value.typed(aliases.get(place, f"other{place}"), kind)
            for place, (_, kind) in enumerate(described)
        ]
        self.columns = [(names[place], described[place][1]) for place in places]
        self.values = [values[place] for place in places]
        self.has_floats = any(value.has_floats for value in self.values)
        self.relation = f"({sql}\n) AS result ({', '.join(value.sql for value in values)})"
        self._others = [value for place, value in enumerate(values) if place not in aliases]

    @property
    def hashing(self) -> dict[str, object]:
        return {
            "key": hashed(self.values, with_floats=False),
            "float_hash": hashed([value for value in self.values if value.has_floats]),
            "bucket_mask": BUCKETS - 1,
        }

    def tally(self) -> Result:
        counting = sql_beside(__file__, "tally").format(
            side=self.relation, other_hash=hashed(self._others), **self.hashing
        )
        try:
            return self.trino.run(counting)
        except QueryFailedError as error:
            if error.error_name == "TYPE_MISMATCH":  # in our casts: the query itself was described
                raise UnprovableError(f"A column's type cannot be compared. {error}") from error
            raise QueryFailedError(f"{self._side}: {error}", error.error_name) from error


def _require_same_columns(before: Sequence[Column], after: Sequence[Column]) -> None:
    for number, pair in enumerate(zip_longest(before, after), start=1):
        if pair[0] != pair[1]:
            was, now = (" ".join(column) if column else "absent" for column in pair)
            raise ColumnsDifferError(
                f"The results have different columns: number {number} is {was} before, "
                f"and {now} after."
            )


def _disputed_buckets(before: Result, after: Result) -> dict[int, int]:
    """The rows in each, of both sides. Those whose counts disagree come first."""
    was, now = ({row[0]: row[1:3] for row in tally.rows} for tally in (before, after))
    counts = {
        bucket: [side.get(bucket, (0,))[0] for side in (was, now)]
        for bucket in sorted(was | now)
        if was.get(bucket) != now.get(bucket)
    }
    order = sorted(counts, key=lambda bucket: counts[bucket][0] == counts[bucket][1])
    return {bucket: sum(counts[bucket]) for bucket in order}


def _batches(rows_by_bucket: Mapping[int, int], columns: int) -> Iterator[list[int]]:
    batch, room = list[int](), FIRST_BATCH_VALUES
    for bucket, rows in rows_by_bucket.items():
        if batch and rows * columns > room:
            yield batch
            batch, room = [], BATCH_VALUES
        batch.append(bucket)
        room -= rows * columns
    if batch:
        yield batch


def _unmatched(
    before: _Result, after: _Result, buckets: Sequence[int], tolerance: Tolerance
) -> tuple[int, int, list[SampleRow]]:
    pairing = sql_beside(__file__, "unmatched").format(
        before=before.relation,
        after=after.relation,
        columns=", ".join(value.sql for value in before.values),
        texts=all_texts(before.values),
        floats=all_floats(before.values),
        buckets=", ".join(map(str, buckets)),
        roughly=tolerance.roughly("x"),
        is_close=tolerance.is_close("a", "b"),
        sample_rows=SAMPLE_ROWS,
        **before.hashing,
    )
    [(only_before, only_after, *shown)] = before.trino.run(pairing).rows
    sample = [
        SampleRow(side, json.loads(row))
        for side, rows in zip(("before", "after"), shown, strict=True)
        for row in rows or ()
    ]
    return only_before, only_after, sample

"""One table with its main readers, as Trino plans them, and how they would fare after a rewrite."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial

from pyiceberg.manifest import DataFile

from lakebill.advice.estate import Estate
from lakebill.advice.layout.design import Design, column_name
from lakebill.advice.layout.rewritten import Rewritten
from lakebill.advice.layout.values import Values
from lakebill.advice.shapes import Shape
from lakebill.advice.usage.names import top_column
from lakebill.advice.usage.readers import Readers
from lakebill.connections.trino import QueryFailedError
from lakebill.estimate.dry_run import physical_bytes
from lakebill.estimate.physical import SMALL_FILE_BYTES
from lakebill.estimate.reading import Reading
from lakebill.estimate.tables import NotModelledError, TableFiles
from lakebill.sqltext.statement import BadStatementError

MIN_SHARE_OF_BYTES = 0.01  # that are read from a table, for its metadata to be loaded
TABLES = 5  # that each rule asks Trino about
HEAVIEST, MOST_FREQUENT = 6, 2  # of a table's readers, those that are planned
NEAR_BEST = 0.95  # a simpler design is preferred if it saves this share of what the best does


@dataclass(frozen=True)
class Change:
    """To one run of a shape. Its bytes are measured, and then changed as the model's are."""

    shape: Shape
    before_bytes: float
    after_bytes: float
    requests_saved: float


@dataclass(frozen=True)
class Outcome:
    design: Design
    partitions: int
    changes: list[Change]

    @property
    def monthly_bytes_before(self) -> float:
        return sum(c.before_bytes * c.shape.runs_per_month for c in self.changes)

    @property
    def monthly_bytes_saved(self) -> float:
        return sum((c.before_bytes - c.after_bytes) * c.shape.runs_per_month for c in self.changes)

    @property
    def monthly_requests_saved(self) -> float:
        return sum(c.requests_saved * c.shape.runs_per_month for c in self.changes)


class Study:
    def __init__(self, estate: Estate, name: str, table: TableFiles) -> None:
        self.estate, self.name, self.table = estate, name, table
        self.node = estate.node_of_table(name)
        self.design = Design.of(table)
        self.readers = [shape for shape in estate.readers[name] if not shape.is_maintenance]
        self.writers = estate.writers.get(name, [])
        self.rewritten = cache(self._rewritten)

    @cached_property
    def files(self) -> list[DataFile]:
        return self.table.in_partitions({})

    @cached_property
    def rows(self) -> int:
        return sum(file.record_count for file in self.files)

    @cached_property
    def size_bytes(self) -> int:
        return self._summary("total-files-size") or sum(f.file_size_in_bytes for f in self.files)

    @cached_property
    def file_count(self) -> int:
        return self._summary("total-data-files") or len(self.files)

    @property
    def has_small_files(self) -> bool:
        """On average, and at the volume that the month assumes."""
        return self.size_bytes * self.estate.scale < self.file_count * SMALL_FILE_BYTES

    @cached_property
    def values(self) -> Callable[[int], Values]:
        return cache(partial(Values, self.table, self.files))

    @cached_property
    def is_rebuilt(self) -> bool:
        """Whether it is made anew, again and again, so that a rewrite would not last."""
        node = self.node
        made = sum(s.queries for s in self.writers if s.statement_type == "create_table_as")
        return node.materialized == "table" if node and node.kind == "model" else made > 1

    @property
    def partitions(self) -> int:
        return self.rewritten(self.design).partitions

    @property
    def design_in_use(self) -> Design:
        """The fields that anything filters or joins on, even in a way that does not prune today."""
        usage = self.estate.shared(Readers)
        readers = (*usage.of(self.name), *usage.own_builds(self.name))
        named = {name for reader in readers for name in reader.filtered | reader.joined}
        columns = {f: top_column(column_name(self.table, f.source_id)) for f in self.design.merged}
        return Design(tuple(field for field, column in columns.items() if column in named))

    @cached_property
    def planned(self) -> dict[Shape, list[Reading]]:
        measured = [s for s in self.readers if s.reads[self.name].scanned_bytes is not None]
        heaviest = sorted(measured, key=lambda shape: -monthly_bytes(shape, self.name))
        frequent = sorted(measured, key=lambda shape: -shape.runs_per_month)
        chosen = dict.fromkeys(heaviest[:HEAVIEST] + frequent[:MOST_FREQUENT])
        return {shape: found for shape in chosen if (found := self.readings(shape))}

    def readings(self, shape: Shape, sql: str | None = None) -> list[Reading]:
        """Empty if Trino can no longer plan it, as when dbt has dropped the view that it merged."""
        with suppress(BadStatementError, QueryFailedError, NotModelledError):
            return self.estate.estimator.readings(
                sql or shape.sql or "", shape.default_schema, self.name
            )
        return []

    def best(self, designs: Iterable[Design]) -> Outcome | None:
        """The first that saves nearly the most, so give the simplest first."""
        outcomes = []
        for design in designs:
            with suppress(NotModelledError):  # a file that cannot be sampled
                outcomes.append(self._outcome(design))
        most = max((outcome.monthly_bytes_saved for outcome in outcomes), default=0)
        enough = min(most, most * NEAR_BEST)
        return next((o for o in outcomes if o.changes and o.monthly_bytes_saved >= enough), None)

    def _outcome(self, design: Design) -> Outcome:
        rewritten, changes = self.rewritten(design), []
        small_bytes = self.estate.estimator.small_bytes(self.name.partition(".")[0])
        for shape, readings in self.planned.items():
            before = physical_bytes(readings, small_bytes, 1, {}).expected_bytes or 0
            fetched = [rewritten.fetched(reading, small_bytes) for reading in readings]
            after, requests = sum(f.size_bytes for f in fetched), sum(f.requests for f in fetched)
            # Today's table may be smaller than the one that was measured, or already fixed.
            measured = min(shape.reads[self.name].scanned_bytes or 0, before)
            after *= measured / before if before else 1
            opened = sum(sum(reading.shares.values()) for reading in readings) if before else 0
            changes.append(Change(shape, measured, after, opened - requests))
        return Outcome(design, rewritten.partitions, changes)

    def _rewritten(self, design: Design) -> Rewritten:
        return Rewritten(self.table, self.files, design, self.values)

    def _summary(self, key: str) -> int:
        summary = self.table.snapshot and self.table.snapshot.summary
        return int((summary and summary[key]) or 0)


def studies(estate: Estate) -> list[Study]:
    """The most read first. For `estate.shared`."""
    read = {name: sum(monthly_bytes(s, name) for s in on) for name, on in estate.readers.items()}
    least = max(sum(read.values()) * MIN_SHARE_OF_BYTES, 1)
    ranked = sorted(read, key=lambda name: -read[name])
    names = [name for at, name in enumerate(ranked) if read[name] >= (least if at >= TABLES else 1)]
    return [Study(estate, name, table) for name in names if (table := estate.table(name))]


def first_few(suspects: Sequence[Study], sought: str) -> Sequence[Study]:
    if others := suspects[TABLES:]:
        others[0].estate.notes.append(
            f"Passed over: {len(others):,} tables that may have {sought}, after the first {TABLES}."
        )
    return suspects[:TABLES]


def monthly_bytes(shape: Shape, table: str) -> float:
    return (shape.reads[table].scanned_bytes or 0) * shape.runs_per_month

"""The aggregate table that serves the most of a table's readers while staying small."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from sqlglot import exp

from lakebill.advice.layout.design import Design, column_name
from lakebill.advice.layout.rollup import CannotServeError, Summary, serve
from lakebill.advice.layout.study import Study, monthly_bytes
from lakebill.advice.layout.whole_scans import scan_bytes
from lakebill.advice.shapes import Shape
from lakebill.connections.trino import QueryFailedError, Trino, quote_literal
from lakebill.estimate import samples
from lakebill.estimate.physical import SMALL_FILE_BYTES
from lakebill.pricing.month import DAYS_OF_WORK

MIN_ROWS_A_GROUP = 20
SHAPES, GRAINS_TRIED = 30, 4
SAMPLE_ROWS, MAX_SAMPLE_FILES = 100_000, 32
VALUE_BYTES = 2  # assumed of a stored key or sum, after compression


@dataclass(frozen=True)
class Aggregate:
    study: Study
    summary: Summary
    shapes: list[Shape]  # that it serves, the heaviest first
    rows_a_group: float

    @property
    def table(self) -> exp.Table:
        return _table(f"{self.study.name}_summary")

    @property
    def query(self) -> exp.Select:
        return self.summary.query(_table(self.study.name))

    @property
    def rows(self) -> int:
        return ceil(self.study.rows / self.rows_a_group)

    @property
    def size_bytes(self) -> int:
        return self.rows * (len(self.summary.grain) + len(self.summary.measures)) * VALUE_BYTES

    @property
    def properties(self) -> str:
        """Once it is large, it is partitioned as the table is, by the columns that it keeps."""
        table, kept = self.study.table, self.summary.grain.values()
        fields = [f for f in self.study.design.merged if column_name(table, f.source_id) in kept]
        if not fields or self.size_bytes <= SMALL_FILE_BYTES:
            return ""
        return f" WITH (partitioning = {Design(tuple(fields)).properties(table)['partitioning']})"

    @cached_property
    def refresh_bytes(self) -> float:
        columns = {column.name for column in self.query.find_all(exp.Column)}
        return scan_bytes(self.study.estate, self.study.name, columns) or 0

    @property
    def refreshes_per_month(self) -> float:
        """As often as its busiest writer runs. If none is recorded, daily."""
        runs = (shape.runs_per_month for shape in self.study.writers if not shape.is_maintenance)
        return max(runs, default=DAYS_OF_WORK)

    def saved_bytes(self, shape: Shape) -> float:
        read = shape.reads[self.study.name]
        share = min((read.scanned_rows or self.study.rows) / self.study.rows, 1)
        return (read.scanned_bytes or 0) - self.size_bytes * (share if self.properties else 1)

    def served(self, shape: Shape, source: exp.Expr | None = None) -> exp.Expr:
        return _served(self.study, shape, self.summary, source or self.table)


def servable(study: Study) -> list[Shape]:
    """The heaviest first. A test is left to check the rows themselves."""
    selects = (s for s in study.readers if s.statement_type == "select" and s.kind != "test")
    found = []
    for shape in sorted(selects, key=lambda shape: -monthly_bytes(shape, study.name))[:SHAPES]:
        with suppress(CannotServeError, RecursionError):
            _served(study, shape, Summary(), exp.table_("summary"))
            found += [shape] if monthly_bytes(shape, study.name) else []
    return found


def best_aggregate(study: Study, shapes: Sequence[Shape]) -> Aggregate | None:
    """Each query in turn joins, if the aggregate would still be small."""
    summary, served, ratios = Summary(), list[Shape](), dict[frozenset[exp.Expr], float]()
    for shape in shapes:
        _served(study, shape, wider := summary.copy(), exp.table_("summary"))
        grain = frozenset(wider.grain)
        is_too_fine = any(tried <= grain and ratios[tried] < MIN_ROWS_A_GROUP for tried in ratios)
        if grain not in ratios and not is_too_fine and len(ratios) < GRAINS_TRIED:
            ratios[grain] = _rows_a_group(study, wider)
        if ratios.get(grain, 0) >= MIN_ROWS_A_GROUP:
            summary = wider
            served.append(shape)
    return Aggregate(study, summary, served, ratios[frozenset(summary.grain)]) if served else None


def _served(study: Study, shape: Shape, summary: Summary, source: exp.Expr) -> exp.Expr:
    if shape.tree is None:
        raise CannotServeError
    types = {field.name.lower(): str(field.field_type) for field in study.table.schema.fields}
    return serve(shape.tree, shape.default_schema, study.name, types, summary, source)


def _rows_a_group(study: Study, summary: Summary) -> float:
    """In a few files. Groups that go on in others make the whole table's figure only higher."""
    count = min(ceil(SAMPLE_ROWS * len(study.files) / (study.rows or 1)), MAX_SAMPLE_FILES)
    if not (files := samples.spread(study.files, count)):
        return 0
    paths = ", ".join(quote_literal(file.file_path) for file in files)
    groups = Summary(summary.grain, {exp.Count(this=exp.Star()): "n"}).query(_table(study.name))
    sampled = groups.where(f'"$path" IN ({paths})', dialect="trino").sql("trino")
    try:
        [(mean,)] = Trino(study.estate.settings).run(f"SELECT avg(n) FROM ({sampled})").rows
    except QueryFailedError as error:
        study.estate.notes.append(f"Passed over an aggregate of {study.name}: {error.error_name}.")
        return 0
    return float(mean or 0)


def _table(name: str) -> exp.Table:
    catalog, *namespace, table = name.split(".")
    return exp.table_(table, ".".join(namespace), catalog)

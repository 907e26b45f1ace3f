"""The query in each costly shape, and what another version of it would read."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from decimal import Decimal
from functools import cache
from itertools import islice

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Cut
from lakebill.advice.pruning.lineage import Definition, Lineage, Origin, TooDeepError
from lakebill.advice.shapes import Shape
from lakebill.connections.trino import QueryFailedError, Trino, quote_identifier, quote_literal
from lakebill.patching import NoSafePatchError, SqlTemplate
from lakebill.sqltext.statement import BadStatementError, parse_statement
from lakebill.units import format_bytes

MAX_SHAPES = 200  # of those that one rule could apply to, costliest first
LEAST_SAVED_SHARE = 0.3  # of a table's scan: less is within what the model could get wrong
WHOLE_SHARE = 0.8  # of a table's rows: with this many read, nothing was pruned to speak of
NOTABLE_COST_SHARE = Decimal("0.01")  # of the bill, for a finding that cannot say what it saves


@dataclass(frozen=True)
class Query:
    """What a shape selects: all of it, or the part that feeds its CREATE, INSERT or MERGE."""

    shape: Shape
    lineage: Lineage

    @property
    def sql(self) -> str:
        return self.lineage.query.file.text


class Queries:
    def __init__(self, estate: Estate) -> None:
        self._estate = estate
        self._estimator, self._trino = estate.estimator, Trino(estate.settings)
        self.of, self._define = cache(self._of), cache(self._definition)
        self._modelled = cache(self._modelled_bytes)

    def costliest(self, is_wanted: Callable[[Shape], bool] = lambda _: True) -> Iterator[Query]:
        return filter(None, map(self.of, costliest_shapes(self._estate, is_wanted)))

    def cuts(self, query: Query, after_sql: str) -> list[Cut]:
        """What the other version saves, which is never more than the query was measured to read."""
        shape = query.shape
        if not (after := self._modelled(shape, after_sql)):
            return []
        cuts = []
        for table, modelled_bytes in self._modelled(shape, query.sql).items():
            before_bytes = min(modelled_bytes, measured_bytes(shape, table))
            saved_bytes = before_bytes - after.get(table, 0)
            if saved_bytes > LEAST_SAVED_SHARE * before_bytes > 0:
                cuts.append(Cut(shape, saved_bytes, table))
        return cuts

    def roots(self, origin: Origin, seen: frozenset[str] = frozenset()) -> set[tuple[str, str]]:
        """The table and column that a stored value was first copied from."""
        writers = () if origin.table in seen else self._estate.writers.get(origin.table, ())
        for lineage in (query.lineage for query in map(self.of, writers) if query):
            above = lineage.outputs(lineage.tree, origin.column)
            if above and all(one.is_plain for one in above):
                return {root for one in above for root in self.roots(one, seen | {origin.table})}
        return {(origin.table, origin.column)}

    def _of(self, shape: Shape) -> Query | None:
        with suppress(BadStatementError, NoSafePatchError, TooDeepError, RecursionError):
            if shape.sql and (sql := self._selecting(shape)):
                template = SqlTemplate.of_text(sql)
                return Query(shape, Lineage(template, shape.default_schema, self._define))
        return None

    def _selecting(self, shape: Shape) -> str | None:
        statement = parse_statement(shape.sql or "")
        if statement.kind == "select":
            return statement.text
        if statement.kind == "create_table_as":
            return _unwrapped(statement.body or "")
        if statement.kind not in ("insert", "merge") or not shape.tree:
            return None
        # dbt writes an incremental model's query as a view, which it drops once it has been read.
        named = {tuple(p.name.lower() for p in t.parts) for t in shape.tree.find_all(exp.Table)}
        for sibling in self._estate.spenders.get(shape.spender_id or "", ()):
            if sibling.statement_type == "ddl" and sibling.sql:
                made = parse_statement(sibling.sql)
                if made.view_name in named and made.body:
                    return _unwrapped(made.body)
        source = shape.tree.args.get("using") or shape.tree.expression
        return source.unnest().sql("trino") if isinstance(source, exp.Query) else None

    def _definition(self, name: str) -> Definition:
        if table := self._estate.table(name):
            return {field.name.lower(): str(field.field_type) for field in table.schema.fields}
        with suppress(ValueError, QueryFailedError, NoSafePatchError):
            catalog, schema, view = name.split(".")
            [(sql,)] = self._trino.run(
                f"SELECT view_definition FROM {quote_identifier(catalog)}.information_schema.views "
                f"WHERE table_schema = {quote_literal(schema)} "
                f"AND table_name = {quote_literal(view)}"
            ).rows
            return SqlTemplate.of_text(sql)
        return None

    def _modelled_bytes(self, shape: Shape, sql: str) -> dict[str, int]:
        """By table, with the clock and the tables as they were when the shape ran."""
        try:
            then = parse_statement(sql).as_it_ran(shape.ran_at, {})
            estimate = self._estimator.estimate(then, shape.default_schema, as_of=shape.ran_at)
        except (QueryFailedError, BadStatementError):
            self._estate.notes.append(f"Passed over: Trino cannot plan {shape.subject} today.")
            return {}
        sizes = {table.table: table.physical.expected_bytes for table in estimate.tables}
        return {table: size for table, size in sizes.items() if size is not None}


def costliest_shapes(estate: Estate, is_wanted: Callable[[Shape], bool]) -> Iterator[Shape]:
    """Of those that finished on Trino and read something."""
    ran = (s for s in estate.shapes if s.source == "trino" and s.state == "finished")
    wanted = (shape for shape in ran if shape.scanned_bytes and is_wanted(shape))
    yield from islice(wanted, MAX_SHAPES)
    if next(wanted, None):
        estate.notes.append(f"Filters, merges and tests: each rule saw the costliest {MAX_SHAPES}.")


def measured_bytes(shape: Shape, table: str) -> int:
    """A query that has no figure for each table has its total."""
    if not (read := shape.reads.get(table)):
        return 0
    return (shape.scanned_bytes or 0) if read.scanned_bytes is None else read.scanned_bytes


def is_read_whole(estate: Estate, shape: Shape, table: str) -> bool:
    """By rows, since a scan of few columns reads few bytes without pruning anything."""
    files, read = estate.table(table), shape.reads.get(table)
    if not (files and read and measured_bytes(shape, table)):
        return False
    then = files.table.snapshot_as_of_timestamp(_milliseconds(shape)) or files.snapshot
    totals = then.summary if then and then.summary else {}
    if read.scanned_rows:
        return read.scanned_rows >= WHOLE_SHARE * int(totals.get("total-records") or 0) > 0
    return (
        measured_bytes(shape, table) >= WHOLE_SHARE * int(totals.get("total-files-size") or 0) > 0
    )


def is_notable(estate: Estate, shape: Shape) -> bool:
    total = sum(other.monthly_cost or 0 for other in estate.shapes)
    return (shape.monthly_cost or 0) >= NOTABLE_COST_SHARE * total


def saving_evidence(cuts: list[Cut]) -> list[str]:
    return [
        f"A run read {format_bytes(before := measured_bytes(cut.shape, cut.table or ''))} of "
        f"{cut.table} (measured), and would read {format_bytes(round(before - cut.saved_bytes))} "
        "(modelled)."
        for cut in cuts
    ]


def _milliseconds(shape: Shape) -> int:
    return int(shape.ran_at.replace(tzinfo=UTC).timestamp() * 1e3)


def _unwrapped(sql: str) -> str:
    """Trino takes no WITH inside parentheses that stand alone."""
    tokens, tree = parse_statement(sql).tokens, SqlTemplate.of_text(sql).tree
    is_wrapped = isinstance(tree, exp.Subquery) and tree.is_wrapper
    return sql[tokens[0].end + 1 : tokens[-1].start] if is_wrapped else sql

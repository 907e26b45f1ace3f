"""The query in each costly shape, followed down to its tables."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.pruning.lineage import Definition, Lineage, Origin, TooDeepError
from lakebill.advice.shapes import Shape
from lakebill.connections.trino import QueryFailedError, Trino, quote_literal, quote_table
from lakebill.patching import NoSafePatchError, SqlTemplate
from lakebill.sqltext.statement import BadStatementError, parse_statement

MAX_SHAPES = 100  # of those that one rule could apply to, costliest first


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
        estate.require("estimator")
        self._estate, self._trino = estate, Trino(estate.settings)
        self.of, self._define = cache(self._of), cache(self._definition)
        self._views = cache(self._views_in)

    def costliest(self, is_wanted: Callable[[Shape], bool] = lambda _: True) -> Iterator[Query]:
        return filter(None, map(self.of, costliest_shapes(self._estate, is_wanted)))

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
        schema, _, view = name.rpartition(".")
        with suppress(KeyError, NoSafePatchError):
            return SqlTemplate.of_text(self._views(schema)[view])
        return None

    def _views_in(self, qualified_schema: str) -> dict[str, str]:
        catalog, _, schema = qualified_schema.partition(".")
        views = quote_table(catalog, "information_schema", "views")
        listing = f"SELECT table_name, view_definition FROM {views} WHERE table_schema = "
        with suppress(QueryFailedError):
            return dict(self._trino.run(listing + quote_literal(schema)).rows)
        return {}


def costliest_shapes(estate: Estate, is_wanted: Callable[[Shape], bool]) -> Iterator[Shape]:
    """Of those that finished on Trino and read something."""
    ran = (s for s in estate.shapes if s.source == "trino" and s.state == "finished")
    wanted = (shape for shape in ran if shape.scanned_bytes and is_wanted(shape))
    yield from islice(wanted, MAX_SHAPES)
    if next(wanted, None):
        estate.notes.append(f"Filters, merges and tests: each rule saw the costliest {MAX_SHAPES}.")


def _unwrapped(sql: str) -> str:
    """Trino takes no WITH inside parentheses that stand alone."""
    tokens, tree = parse_statement(sql).tokens, SqlTemplate.of_text(sql).tree
    is_wrapped = isinstance(tree, exp.Subquery) and tree.is_wrapper
    return sql[tokens[0].end + 1 : tokens[-1].start] if is_wrapped else sql

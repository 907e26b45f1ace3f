"""Splitting a query into a summary of one table, and the rest of the query over that summary.

Sums, counts, minimums and maximums of the table's own columns can be taken in two stages. Every
other use of a column makes it part of the grain, so that joins and filters see the same values.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Self

from sqlglot import exp

from lakebill.advice.usage.statement import positions_in
from lakebill.sqltext.trees import CLOCKS, full_name

# A test's literal changes from run to run, so the grain is what is tested, and not the result.
_TESTS = (exp.Predicate, exp.Connector, exp.Not, exp.Case, exp.If)
_SCALARS = (exp.Column, exp.Func, exp.Binary, exp.AtTimeZone)
_FLOAT_MEANS = ("int", "long", "double")  # a decimal's mean is rounded, and a real's is a real


class CannotServeError(Exception):
    """The query needs the table's own rows."""


@dataclass
class Summary:
    """Its expressions are over the table's bare columns, and each has its column's name."""

    grain: dict[exp.Expr, str] = field(default_factory=dict)
    measures: dict[exp.Expr, str] = field(default_factory=dict)

    def copy(self) -> Self:
        return type(self)(dict(self.grain), dict(self.measures))

    def query(self, table: exp.Table) -> exp.Select:
        named = (self.grain | self.measures).items()
        items = [part if isinstance(part, exp.Column) else exp.alias_(part, n) for part, n in named]
        select = exp.select(*items).from_(table)
        return select.group_by(*self.grain) if self.grain else select


def serve(
    query: exp.Expr,
    schema: str | None,
    table: str,
    types: Mapping[str, str],
    summary: Summary,
    source: exp.Expr,
) -> exp.Expr:
    """The query over `source`, adding to `summary` whatever that must then hold."""
    ctes = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
    if query.find(exp.Rand, exp.Uuid) or table.rpartition(".")[2] in ctes:
        raise CannotServeError
    query = query.copy()
    found = [node for node in query.find_all(exp.Table) if full_name(node, schema) == table]
    if len(found) != 1 or not _is_plain_source(found[0]) or not found[0].parent_select:
        raise CannotServeError
    _Splitter(found[0], types, summary).split(found[0].parent_select)
    found[0].replace(exp.alias_(source.copy(), found[0].alias_or_name, table=True))
    return query


def _is_plain_source(table: exp.Table) -> bool:
    """An outer join that can find none of its rows makes up a row, which a count would miss."""
    select, parent = table.parent_select, table.parent
    if not select or not isinstance(parent, exp.From | exp.Join) or parent.parent is not select:
        return False
    is_optional = isinstance(parent, exp.Join) and parent.side
    joins = select.args.get("joins") or ()
    is_odd = any(join.side in ("RIGHT", "FULL") or join.method for join in joins)
    is_altered = any(map(table.args.get, ("sample", "version"))) or table.alias_column_names
    return not (is_optional or is_odd or is_altered or select.args.get("match"))


class _Splitter:
    def __init__(self, table: exp.Table, types: Mapping[str, str], summary: Summary) -> None:
        self._alias, self._types, self._summary = table.alias_or_name, types, summary
        self._keys: set[exp.Expr] = set()
        self._is_aggregate = False

    def split(self, select: exp.Select) -> None:
        joins = select.args.get("joins") or []
        group = select.args.get("group") or exp.Group()
        if select.is_star or any(join.this.key not in ("table", "subquery") for join in joins):
            raise CannotServeError
        for key in (key for join in joins for key in join.args.get("using") or ()):
            if key.name.lower() in self._types:
                self._of_grain(exp.column(key.name))
        numbered = {
            select.expressions[at - 1]
            for at in positions_in(select)
            if at <= len(select.expressions)
        }
        keys = [item.unalias() for item in numbered if not item.find(exp.AggFunc)]
        self._keys = {_bare(key.unnest()) for key in (*group.expressions, *keys)}
        unnamed = [at for at, item in enumerate(select.expressions) if not _is_named(item)]

        for clause in (select.args.get("where"), group, *(join.args.get("on") for join in joins)):
            self._of_rows(clause)
        results = {item.alias.lower() for item in select.expressions}
        windows = select.args.get("windows") or ()
        for clause in (*select.expressions, select.args.get("having"), *windows):
            self._of_groups(clause)
        self._of_groups(select.args.get("order"), results)
        if not (self._is_aggregate or group.args):
            raise CannotServeError
        for at in unnamed:  # one that became a column keeps the name that Trino gave it
            if _is_named(item := select.expressions[at]):
                item.replace(exp.alias_(item, f"_col{at}"))

    def _of_rows(self, node: exp.Expr | None) -> None:
        """Each largest expression of the table's columns alone joins the grain."""
        if node is None:
            return
        if isinstance(node, exp.Query):
            if any(map(self._is_own, node.find_all(exp.Column))):  # it may be correlated
                raise CannotServeError
        elif isinstance(node, _SCALARS) and self._is_stored(node) and not node.find(*_TESTS):
            self._of_grain(node)
        else:
            for child in list(node.iter_expressions()):
                self._of_rows(child)

    def _of_groups(self, node: exp.Expr | None, results: Collection[str] = ()) -> None:
        is_result = isinstance(node, exp.Column) and not node.table and node.name.lower() in results
        if node is None or is_result:
            return
        call = node.this if isinstance(node, exp.Filter) else node
        is_over_a_window = isinstance(node.parent, exp.Window) and node.arg_key == "this"
        if isinstance(call, exp.AggFunc) and not is_over_a_window:
            self._is_aggregate = True
            self._of_aggregate(node, call)
        elif _bare(node) in self._keys or isinstance(node, exp.Column | exp.Query):
            self._of_rows(node)
        elif isinstance(node, exp.Anonymous):  # it may be an aggregate that sqlglot does not know
            raise CannotServeError
        else:
            for child in list(call.iter_expressions()):
                self._of_groups(child, results)

    def _of_aggregate(self, node: exp.Expr, call: exp.Expr) -> None:
        is_own = self._is_stored(node) or not node.find(exp.Column, *CLOCKS)
        if call.expressions:  # max(x, n)
            raise CannotServeError
        if isinstance(call.this, exp.Distinct) or (
            isinstance(call, exp.Min | exp.Max) and not is_own
        ):
            self._of_rows(call.this)  # repeated rows make no difference to these
            self._of_rows(node.expression if node is not call else None)
        elif not is_own:
            raise CannotServeError
        elif isinstance(call, exp.Sum | exp.Min | exp.Max):
            node.replace(type(call)(this=self._measure(node)))
        elif isinstance(call, exp.Count | exp.CountIf):
            node.replace(exp.func("coalesce", exp.Sum(this=self._measure(node)), "0"))
        elif isinstance(node, exp.Avg) and self._type_of(node.this) in _FLOAT_MEANS:
            total, count = (
                self._measure(kind(this=node.this.copy())) for kind in (exp.Sum, exp.Count)
            )
            mean = exp.Div(
                this=exp.cast(exp.Sum(this=total), "double"),
                expression=exp.Sum(this=count),
                typed=True,
            )
            node.replace(exp.paren(mean))
        else:
            raise CannotServeError

    def _of_grain(self, node: exp.Expr) -> None:
        bare = _bare(node)
        if isinstance(node, exp.Column):
            self._summary.grain.setdefault(bare, bare.name)
        else:
            node.replace(self._column(self._summary.grain, bare, [*_names(bare), bare.key]))

    def _measure(self, node: exp.Expr) -> exp.Column:
        bare = _bare(node)
        kind = (bare.this if isinstance(bare, exp.Filter) else bare).key
        return self._column(self._summary.measures, bare, [kind, *(_names(bare) or ["rows"])])

    def _column(self, named: dict[exp.Expr, str], part: exp.Expr, words: list[str]) -> exp.Column:
        if part not in named:
            taken = {*self._types, *self._summary.grain.values(), *self._summary.measures.values()}
            stem = "_".join(words)
            named[part] = next(
                name
                for n in range(1, len(taken) + 2)
                if (name := f"{stem}_{n}".removesuffix("_1")) not in taken
            )
        return exp.column(named[part], self._alias)

    def _is_stored(self, node: exp.Expr) -> bool:
        """Whether it depends on the table's row and on nothing else."""
        columns = list(node.find_all(exp.Column))
        is_pure = not node.find(exp.Query, exp.Placeholder, *CLOCKS)
        return bool(columns) and is_pure and all(map(self._is_own, columns))

    def _is_own(self, column: exp.Column) -> bool:
        first, *rest = (part.name.lower() for part in column.parts)
        is_qualified = bool(rest) and first == self._alias.lower()
        is_own = is_qualified or first in self._types or self._alias.lower() in rest[:-1]
        if is_own and (len(rest) > is_qualified or column.name.lower() not in self._types):
            raise CannotServeError  # a field of a row, or a hidden column
        return is_own

    def _type_of(self, node: exp.Expr) -> str | None:
        return self._types.get(node.name.lower()) if isinstance(node, exp.Column) else None


def _is_named(item: exp.Expr) -> bool:
    return isinstance(item.unnest(), exp.Alias | exp.Column)


def _bare(node: exp.Expr) -> exp.Expr:
    return node.transform(lambda n: exp.column(n.name.lower()) if isinstance(n, exp.Column) else n)


def _names(node: exp.Expr) -> list[str]:
    return [column.name for column in node.find_all(exp.Column)][:1]

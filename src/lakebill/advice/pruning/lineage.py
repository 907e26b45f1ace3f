"""Following a value in a query, through its CTEs and views, to the stored column it comes from."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from sqlglot import exp

from lakebill.patching import SqlTemplate
from lakebill.patching.template import EPHEMERAL, is_ephemeral
from lakebill.sqltext.trees import full_name

ACROSS_ROWS = ("limit", "offset", "match")  # clauses in which one row's fate hangs on others
MAX_EXPANSIONS = 500  # CTEs that each read the last one twice would double without end

# A table's columns and their Iceberg types, a view's query, or None if it is neither.
Definition = Mapping[str, str] | SqlTemplate | None


class TooDeepError(Exception):
    """The query reads too many CTEs and views to follow."""


@dataclass(frozen=True)
class Origin:
    table: str
    column: str
    kind: str
    scan: exp.Table
    value: exp.Expr  # what is computed from the stored column
    site: exp.Column | None = None  # the outermost place where it is still named unchanged
    barrier: exp.Select | None = None  # on the way, and an engine cannot move a filter below it

    @property
    def is_plain(self) -> bool:
        return isinstance(self.value.unnest(), exp.Column)


@dataclass(frozen=True)
class Written:
    """Where a node of the expanded query was written."""

    node: exp.Expr
    within: exp.Expr
    relation: str | None  # a view's full name, an ephemeral model's name, or None for the query


class Lineage:
    """`tree` is the query with each CTE and view written out where it is read."""

    def __init__(
        self, query: SqlTemplate, schema: str | None, define: Callable[[str], Definition]
    ) -> None:
        self.query, self._define, self._expansions = query, define, 0
        self._written: list[Written] = []
        self._open_views: set[str] = set()
        self.tree = self._expanded(query.tree, schema or "", None)

    def written(self, node: exp.Expr) -> Written:
        """Of a SELECT or a condition."""
        return self._written[int(node.meta["written"])]

    def copies(self, select: exp.Expr) -> list[exp.Select]:
        """A CTE's SELECT is written out once for each time that it is read."""
        written = select.meta["written"]
        return [one for one in self.tree.find_all(exp.Select) if one.meta["written"] == written]

    def origins(self, value: exp.Expr) -> list[Origin]:
        """One for each branch of a UNION, and none unless it is a function of one column's row."""
        columns = list(value.find_all(exp.Column))
        if len(set(columns)) != 1 or value.find(exp.Query, exp.AggFunc, exp.Window):
            return []
        column = columns[0]
        source = self.source_of(column)
        return [
            replace(
                origin,
                value=value.transform(
                    lambda n, new=origin.value: _grouped(new) if n == column else n
                ),
                site=column if origin.is_plain else origin.site,
            )
            for origin in (self.outputs(source, column.name.lower()) if source else ())
        ]

    def source_of(self, column: exp.Column) -> exp.Expr | None:
        sources = sources_of(select) if (select := column.parent_select) else []
        qualified = (s for s in sources if column.table.lower() in ("", s.alias_or_name.lower()))
        return next((s for s in qualified if column.name.lower() in self.names(s)), None)

    def names(self, relation: exp.Expr) -> list[str]:
        """Its columns, as far as they are known."""
        if renamed := relation.alias_column_names:
            return [name.lower() for name in renamed]
        if isinstance(relation, exp.Table):
            return list(self._stored(relation))
        if isinstance(relation, exp.Select):
            return [name for name, _ in self._items(relation)]
        return self.names(relation.this) if isinstance(relation, exp.Query) else []

    def outputs(self, relation: exp.Expr, name: str) -> list[Origin]:
        names = self.names(relation)
        return self._output_at(relation, names.index(name)) if names.count(name) == 1 else []

    def _output_at(self, relation: exp.Expr, at: int) -> list[Origin]:
        if isinstance(relation, exp.Table):
            stored = list(self._stored(relation).items())[at : at + 1]
            return [
                Origin(relation.meta["table"], name, kind, relation, exp.column(name))
                for name, kind in stored
            ]
        if isinstance(relation, exp.SetOperation):
            return self._output_at(relation.this, at) + self._output_at(relation.expression, at)
        if isinstance(relation, exp.Subquery):
            return self._output_at(relation.this, at)
        items = self._items(relation) if isinstance(relation, exp.Select) else []
        if at >= len(items) or not isinstance(relation, exp.Select):
            return []
        name, item = items[at]
        is_starred = item.parent is not relation and not isinstance(item.parent, exp.Alias)
        found = self.outputs(item, name) if is_starred else self.origins(item)
        return [
            replace(origin, barrier=relation) if self._blocks(relation, origin) else origin
            for origin in found
        ]

    def _items(self, select: exp.Select) -> list[tuple[str, exp.Expr]]:
        """Each result's name, and its expression or the source that a star takes it from."""
        items: list[tuple[str, exp.Expr]] = []
        for item in select.expressions:
            if not isinstance(item, exp.Star) and not isinstance(item.this, exp.Star):
                items.append((item.output_name.lower(), item.unalias()))
                continue
            for source in sources_of(select):
                if item.text("table").lower() in ("", source.alias_or_name.lower()):
                    items += [(name, source) for name in self.names(source)]
        return items

    def _blocks(self, select: exp.Select, origin: Origin) -> bool:
        group = select.args.get("group")
        if any(map(select.args.get, ACROSS_ROWS)):
            return True
        if group and group.find(exp.Rollup, exp.Cube, exp.GroupingSets):
            return True
        keys = (window.args.get("partition_by") or () for window in own(select, exp.Window))
        return not all(any(self.is_same(key, origin) for key in some) for some in keys)

    def is_same(self, value: exp.Expr, origin: Origin) -> bool:
        return any(o.scan is origin.scan and o.value == origin.value for o in self.origins(value))

    def _stored(self, table: exp.Table) -> Mapping[str, str]:
        definition = self._define(table.meta["table"]) if "table" in table.meta else None
        return definition if isinstance(definition, Mapping) else {}

    def _expanded(self, written: exp.Expr, schema: str, relation: str | None) -> exp.Expr:
        tree = written.copy()
        for node, copy in zip(written.dfs(), tree.dfs(), strict=True):
            if isinstance(node, exp.Select | exp.Predicate | exp.Not):
                cte = node.find_ancestor(exp.CTE)
                while cte and not is_ephemeral(cte):
                    cte = cte.find_ancestor(exp.CTE)
                copy.meta["written"] = len(self._written)
                name = cte.alias.removeprefix(EPHEMERAL) if cte else relation
                self._written.append(Written(node, cte or written, name))
        self._expand(tree, schema, {})
        return tree

    def _expand(self, node: exp.Expr, schema: str, ctes: Mapping[str, exp.Expr]) -> None:
        if clause := node.args.get("with_"):
            if clause.recursive:
                raise TooDeepError
            for cte in clause.pop().expressions:
                self._expand(cte, schema, ctes)
                ctes = {**ctes, cte.alias.lower(): cte}
        for part in list(node.dfs(prune=lambda n: n is not node and bool(n.args.get("with_")))):
            if part is not node and part.args.get("with_"):
                self._expand(part, schema, ctes)
            elif isinstance(part, exp.Table) and isinstance(part.this, exp.Identifier):
                self._write_out(part, schema, None if part.db else ctes.get(part.name.lower()))

    def _write_out(self, table: exp.Table, schema: str, cte: exp.Expr | None) -> None:
        name, alias = full_name(table, schema), table.args.get("alias")
        alias = alias.copy() if alias else exp.TableAlias(this=table.this.copy())
        if cte:
            self._count(sum(1 for _ in cte.find_all(exp.Select)))
            body = cte.this.copy()
            alias.set("columns", alias.columns or [c.copy() for c in cte.args["alias"].columns])
        elif isinstance(view := self._define(name), SqlTemplate):
            self._count(MAX_EXPANSIONS if name in self._open_views else 1)
            self._open_views.add(name)
            body = self._expanded(view.tree, name.rpartition(".")[0], name)
            self._open_views.remove(name)
        else:
            table.meta["table"] = name
            return
        table.replace(exp.Subquery(this=body, alias=alias, joins=table.args.get("joins")))

    def _count(self, selects: int) -> None:
        self._expansions += selects
        if self._expansions > MAX_EXPANSIONS:
            raise TooDeepError


def sources_of(select: exp.Expr) -> list[exp.Expr]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
    return [clause.this for clause in clauses if clause]


def own(select: exp.Select, kind: type[exp.Expr]) -> Iterator[exp.Expr]:
    """Those of a SELECT's nodes that are not in its subqueries."""
    nodes = select.dfs(prune=lambda node: node is not select and isinstance(node, exp.Query))
    return (node for node in nodes if isinstance(node, kind))


def dedupe_keys(select: exp.Select | None) -> list[str]:
    """Empty unless it only numbers rows, to keep the first. A running total needs its history."""
    windows = list(own(select, exp.Window)) if select and not select.args.get("limit") else []
    if not select or len(windows) != 1 or not isinstance(windows[0].this, exp.RowNumber):
        return []
    name = windows[0].parent.alias.lower() if windows[0].parent else ""
    tests = (test for test in select.root().find_all(exp.EQ) if test.expression.name == "1")
    keys = windows[0].args.get("partition_by") or ()
    is_first_kept = any(test.this.name.lower() == name for test in tests)
    return [key.name.lower() or key.sql("trino") for key in keys] if is_first_kept else []


def _grouped(value: exp.Expr) -> exp.Expr:
    return exp.Paren(this=value.copy()) if isinstance(value, exp.Binary) else value.copy()

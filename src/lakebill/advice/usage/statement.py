"""One statement as a relation, so that it can be asked which columns it needs."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property, partial

from sqlglot import exp

from lakebill.advice.usage.relations import (
    EVERY,
    Branches,
    ByPosition,
    Column,
    Relation,
    Uses,
    Whole,
)
from lakebill.advice.usage.scope import Scope, columns_in

FindTable = Callable[[exp.Table], Relation]

_MAY_NAME_RESULTS = ("group", "having", "qualify", "order")
_NOT_CLAUSES = ("expressions", "from_", "joins", "with_")


def relation_of(statement: exp.Expr, find_table: FindTable) -> Relation:
    """The rows that a statement returns or writes."""
    return Scope(partial(_build, find_table)).relation(statement)


def _build(find_table: FindTable, node: exp.Expr, scope: Scope) -> Relation:
    relation: Relation
    if isinstance(node, exp.Select):
        return Select(node, _inside(node, scope))
    if isinstance(node, exp.SetOperation):
        return _branches(node, _inside(node, scope))
    if isinstance(node, exp.Create | exp.Insert):
        return _inside(node, scope).relation(node.expression or exp.Null())
    if isinstance(node, exp.Merge | exp.Update | exp.Delete):
        return _Change(node, _inside(node, scope))
    if isinstance(node, exp.Subquery | exp.Lateral) and isinstance(node.this, exp.Query):
        relation = _inside(node, scope).relation(node.this)
    elif isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier | exp.Dot):
        relation = (None if node.db else scope.ctes.get(node.name.lower())) or find_table(node)
    else:
        return _Computed(node, scope)
    is_reshaped = node.args.get("pivots") or node.args.get("order")
    return Whole(relation) if is_reshaped else _aliased(relation, node)


def _inside(node: exp.Expr, outer: Scope) -> Scope:
    """Each CTE sees those before it. A recursive one feeds itself, so all of it is needed."""
    ctes, clause = dict(outer.ctes), node.args.get("with_") or exp.With()
    for cte in clause.expressions:
        name = cte.alias.lower()
        visible = ctes | ({name: Relation()} if clause.recursive else {})
        body = _aliased(Scope(outer.build, visible, outer).relation(cte.this), cte)
        ctes[name] = Whole(body) if clause.recursive else body
    return Scope(outer.build, ctes, outer)


def _branches(node: exp.SetOperation, scope: Scope) -> Relation:
    branches, pending, compares_rows = [], list[exp.Expr]([node]), bool(node.args.get("order"))
    while pending:  # a thousand UNIONs make a tree too deep to recurse through
        branch = pending.pop()
        if isinstance(branch, exp.SetOperation):
            compares_rows |= bool(branch.args.get("distinct")) or branch.key != "union"
            pending += [branch.expression, branch.this]
        else:
            branches.append(scope.relation(branch))
    return Branches(branches, compares_rows)


class Select(Relation):
    def __init__(self, node: exp.Select, scope: Scope) -> None:
        self._node, self._scope = node, scope
        if source := node.args.get("from_"):
            scope.add_source(source.this)
        scope.add_joins(node)
        self._items: dict[str, list[exp.Expr]] = {}  # under EVERY, those that could have any name
        self._starred: list[Relation] = []
        for item in node.expressions:
            self._starred += (starred := self._starred_by(item))
            if not starred or _is_altered_star(item):
                name = EVERY if item.is_star else item.output_name.lower()
                self._items.setdefault(name, []).append(item)
        self._origins = cache(self._find_origins)

    @cached_property
    def names(self) -> Sequence[str] | None:
        return [name for names in self.names_by_item() for name in names] or None

    def names_by_item(self) -> list[list[str]]:
        """The columns that each item of the select list gives. Empty unless all are known."""
        listed = [self._names_of(item) for item in self._node.expressions]
        return [] if None in listed else [names or [] for names in listed]

    def fixed_names(self) -> set[str]:
        """The results that cannot go, since its own clauses use them or count past them."""
        counted = (self.names or [])[: max(positions_in(self._node), default=0)]
        return {*counted, *self._need_rows(Uses())}

    def _names_of(self, item: exp.Expr) -> list[str] | None:
        if not item.is_star:
            return [item.output_name.lower()]
        listed = [source.names for source in self._starred_by(item)]
        if not listed or None in listed or _is_altered_star(item):
            return None
        names = [name for names in listed for name in names or ()]
        for join in self._scope.joins:  # USING moves its keys to the front, or out of a t.*
            keys = [key.name.lower() for key in join.args.get("using") or ()]
            names = keys * isinstance(item, exp.Star) + [name for name in names if name not in keys]
        return names

    def _starred_by(self, item: exp.Expr) -> list[Relation]:
        qualifier = item.table.lower() if isinstance(item, exp.Column) else ""
        return [s for alias, s in self._scope.sources if item.is_star and qualifier in ("", alias)]

    def has(self, name: str) -> bool | None:
        answers = {source.has(name) for source in self._starred}
        if True in answers or name in self._items:
            return True
        return None if None in answers or EVERY in self._items else False

    def need(self, names: Collection[str], uses: Uses) -> None:
        if uses.is_first(self):
            names = {*names, *self._need_rows(uses)}
        for name in names:
            if uses.is_first(self, name):
                for source in self._sources_of(name):
                    source.need([name], uses)
                for item in self._items_named(name):
                    self._scope.need_all_in(item, uses)

    def origins(self, name: str) -> set[Column]:
        return self._origins(name)

    def _find_origins(self, name: str) -> set[Column]:
        through_star = (source.origins(name) for source in self._sources_of(name))
        # A window function's value does not follow from its row, so a test of it prunes nothing.
        items = (item for item in self._items_named(name) if not item.find(exp.Window))
        return set().union(*through_star, *map(self._scope.origins_in, items))

    def _items_named(self, name: str) -> list[exp.Expr]:
        if name == EVERY:
            return [item for items in self._items.values() for item in items]
        return self._items.get(name, []) + self._items.get(EVERY, [])

    def _sources_of(self, name: str) -> list[Relation]:
        sure = [source for source in self._starred if name == EVERY or source.has(name)]
        if sure or name in self._items:
            return sure
        return [source for source in self._starred if source.has(name) is None]

    def _need_rows(self, uses: Uses) -> set[str]:
        """Add what the other clauses need, and return the results that they refer to."""
        node, scope, results = self._node, self._scope, set[str]()
        scope.need_rows(uses)
        for key, value in node.args.items():
            for clause in value if isinstance(value, list) else [value]:
                if key in _NOT_CLAUSES or not isinstance(clause, exp.Expr):
                    continue
                if key == "where":
                    scope.need_condition(clause.this, uses)
                elif key in _MAY_NAME_RESULTS:
                    scope.need_all_in(clause, uses, self._items)
                    results |= {c.name.lower() for c in columns_in(clause)} & self._items.keys()
                else:
                    scope.need_all_in(clause, uses)
        for at in positions_in(node):
            is_listed = not self._starred and at <= len(node.expressions)
            results.add(node.expressions[at - 1].output_name.lower() if is_listed else EVERY)
        group = node.args.get("group")
        if node.args.get("distinct") or node.args.get("match") or (group and group.args.get("all")):
            results.add(EVERY)
        if node.args.get("match"):
            for _, source in scope.sources:
                source.need([EVERY], uses)
        return results | (self._items.keys() if uses.to_compile else set())


class _Computed(Relation):
    """UNNEST, VALUES or a table function: whatever it names is needed."""

    def __init__(self, node: exp.Expr, scope: Scope) -> None:
        self._node, self._scope = node, scope
        ordinal = node.args.get("offset")
        names = [
            *node.alias_column_names,
            *([ordinal.name] if isinstance(ordinal, exp.Expr) else []),
        ]
        self.names = [name.lower() for name in names] or None

    def need(self, names: Collection[str], uses: Uses) -> None:
        if not uses.is_first(self):
            return
        self._scope.need_all_in(self._node, uses)
        for call in self._node.find_all(exp.Anonymous):  # TABLE(f(TABLE(t)))
            if call.name.lower() == "table" and isinstance(name := call.expressions[0], exp.Column):
                table = exp.Table(
                    this=name.this, db=name.args.get("table"), catalog=name.args.get("db")
                )
                self._scope.relation(table).need([EVERY], uses)


class _Change(Relation):
    """MERGE, UPDATE or DELETE. Setting a column does not read it, but it has to exist."""

    def __init__(self, node: exp.Expr, scope: Scope) -> None:
        self._node, self._scope = node, scope
        for source in (node.this, node.args.get("using"), node.args.get("from_")):
            for one in source if isinstance(source, list) else [source] if source else []:
                scope.add_source(one.this if isinstance(one, exp.From) else one)

    def need(self, names: Collection[str], uses: Uses) -> None:
        node, scope = self._node, self._scope
        scope.need_rows(uses)
        if condition := node.args.get("on") or (node.args.get("where") or exp.Where()).this:
            scope.need_condition(condition, uses)
        whens = node.args["whens"].expressions if node.args.get("whens") else []
        for when in whens:
            scope.need_all_in(when.args.get("condition") or exp.Null(), uses)
        for action in [when.args["then"] for when in whens] or [node]:
            for value in [action] if isinstance(action, exp.Insert) else action.expressions:
                scope.need_all_in(value if uses.to_compile else value.expression or value, uses)


def positions_in(select: exp.Expr) -> list[int]:
    """The numbers in GROUP BY 1 and ORDER BY 2."""
    clauses = filter(None, map(select.args.get, ("group", "order")))
    keys = (k.this if isinstance(k, exp.Ordered) else k for c in clauses for k in c.expressions)
    return [int(key.name) for key in keys if isinstance(key, exp.Literal) and key.is_int]


def _aliased(relation: Relation, node: exp.Expr) -> Relation:
    names = [name.lower() for name in node.alias_column_names]
    return ByPosition(relation, names) if names else relation


def _is_altered_star(item: exp.Expr) -> bool:
    """BigQuery's * EXCEPT (...) and * REPLACE (...)."""
    return item.is_star and any((item.this or item).args.values())

"""Following a name in SQL to the source that it comes from.

sqlglot's qualifier wants every table's schema, and gives up on a name that it cannot place. Here a
name that could be several tables' counts for them all: the answer decides what is safe to drop.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from sqlglot import exp

from lakebill.advice.usage.relations import EVERY, Column, Relation, Uses


@dataclass
class Scope:
    """The names that an expression can see: its own sources', then an enclosing query's."""

    build: "Callable[[exp.Expr, Scope], Relation]"
    ctes: Mapping[str, Relation] = field(default_factory=dict)
    outer: "Scope | None" = None
    sources: list[tuple[str, Relation]] = field(default_factory=list)
    joins: list[exp.Join] = field(default_factory=list)

    def relation(self, node: exp.Expr) -> Relation:
        return self.build(node, self)

    def add_source(self, node: exp.Expr) -> None:
        if isinstance(node, exp.Subquery) and not isinstance(node.this, exp.Query):
            self.add_source(node.this)  # (a JOIN b)
            self.sources += [(node.alias.lower(), s) for _, s in self.sources if node.alias]
        else:
            self.sources.append((node.alias_or_name.lower(), self.relation(node)))
        if not isinstance(node, exp.Select):
            self.add_joins(node)

    def add_joins(self, node: exp.Expr) -> None:
        for join in node.args.get("joins") or ():
            self.joins.append(join)
            self.add_source(join.this)

    def resolve(self, column: exp.Column) -> list[tuple[Relation, str]]:
        """`a.b` is the column b of the source a, or else the field b of the column a."""
        parts = [part.name.lower() for part in column.parts]
        unsure: list[tuple[Relation, str]] = []
        scope: Scope | None = self
        while scope:
            qualified = [
                (source, name)
                for qualifier, name in pairwise(parts)
                for alias, source in scope.sources
                if alias == qualifier
            ]
            if qualified:
                return qualified
            if sure := [(source, parts[0]) for _, source in scope.sources if source.has(parts[0])]:
                return sure + unsure
            if whole_row := [(s, EVERY) for alias, s in scope.sources if [alias] == parts]:
                return whole_row + unsure
            unsure += [(s, parts[0]) for _, s in scope.sources if s.has(parts[0]) is None]
            scope = scope.outer
        return unsure

    def origins_in(self, node: exp.Expr) -> set[Column]:
        found = (pair for column in columns_in(node) for pair in self.resolve(column))
        return {origin for source, name in found for origin in source.origins(name)}

    def need_all_in(self, node: exp.Expr, uses: Uses, results: Collection[str] = ()) -> None:
        """A name among `results` is the query's own, unless a source is known to have it too."""
        for part in _parts(node):
            if isinstance(part, exp.Column):
                for source, name in self.resolve(part):
                    if uses.to_compile or part.table or name not in results or source.has(name):
                        source.need([name], uses)
            elif isinstance(part, exp.Query):
                is_counted = isinstance(part.parent, exp.Exists)
                self.relation(part).need([] if is_counted else [EVERY], uses)

    def need_rows(self, uses: Uses) -> None:
        """What the FROM clause needs by itself."""
        ctes = self.ctes.values() if uses.to_compile else ()  # one that is never used must compile
        for source in (*(source for _, source in self.sources), *ctes):
            source.need([], uses)
        for join in self.joins:
            if condition := join.args.get("on"):
                self.need_condition(condition, uses)
            keys = [key.name.lower() for key in join.args.get("using") or ()]
            for _, source in self.sources:
                shared = [EVERY] if join.method else [k for k in keys if source.has(k) is not False]
                source.need(shared, uses)
                uses.joined.update(*(source.origins(key) for key in shared if key != EVERY))

    def need_condition(self, condition: exp.Expr, uses: Uses) -> None:
        """A test of two sources' columns is a join, wherever it is written."""
        self.need_all_in(condition, uses)
        for test in condition.walk(prune=lambda node: not _is_connective(node)):
            if not _is_connective(test):
                sides = {frozenset(s for s, _ in self.resolve(c)) for c in columns_in(test)}
                is_join = len(sides) > 1 or test.args.get("query")
                (uses.joined if is_join else uses.filtered).update(self.origins_in(test))


def _parts(node: exp.Expr) -> Iterator[exp.Expr]:
    """Without the insides of its columns and subqueries."""
    return node.walk(prune=lambda part: isinstance(part, exp.Column | exp.Query))


def columns_in(node: exp.Expr) -> Iterator[exp.Column]:
    return (part for part in _parts(node) if isinstance(part, exp.Column))


def _is_connective(node: exp.Expr) -> bool:
    return isinstance(node, exp.Connector | exp.Not | exp.Paren)

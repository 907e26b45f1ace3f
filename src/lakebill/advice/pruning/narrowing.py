"""Which rows a test can leave out, and still never fail where it would have passed."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from sqlglot import exp

from lakebill.advice.pruning.lineage import ACROSS_ROWS, Lineage, Origin, own


class NeedsHistoryError(Exception):
    """With only its recent rows, the test could raise a false alarm."""


@dataclass(frozen=True)
class Narrowing:
    """A test's rows come from the first source of each SELECT. What it looks up is left whole."""

    lineage: Lineage
    column: str
    keys: Collection[str]  # columns that name one thing, whose rows all have the same time
    roots: Callable[[Origin], set[tuple[str, str]]]

    def sources(self, query: exp.Expr) -> list[exp.Expr]:
        """The tables and views that have to be given the window."""
        query = query.unnest() if isinstance(query, exp.Subquery) else query
        if any(map(query.args.get, ACROSS_ROWS)):
            raise NeedsHistoryError
        if isinstance(query, exp.Except):
            return self._of_except(query)
        if isinstance(query, exp.SetOperation):
            return self.sources(query.this) + self.sources(query.expression)
        if not isinstance(query, exp.Select) or not query.args.get("from_"):
            raise NeedsHistoryError
        if any(join.side in ("RIGHT", "FULL") for join in query.args.get("joins") or ()):
            raise NeedsHistoryError
        first = query.args["from_"].this
        if self._is_written_here(first):
            sources = self.sources(first)
        elif self.lineage.outputs(first, self.column):
            sources = [first]
        else:
            raise NeedsHistoryError
        if not all(self._is_within_a_day(keys, sources) for keys in self._groupings(query)):
            raise NeedsHistoryError
        return sources

    def _of_except(self, query: exp.Except) -> list[exp.Expr]:
        """What is taken away is narrowed only if its time is a copy of the other side's."""
        left = self.sources(query.this)
        try:
            right = self.sources(query.expression)
        except NeedsHistoryError:
            return left
        pairs = zip(*map(self.lineage.names, (query.this, query.expression)), strict=False)
        is_compared = (self.column, self.column) in pairs
        return left + right if is_compared or self._roots(left) == self._roots(right) else left

    def _roots(self, sources: list[exp.Expr]) -> set[object]:
        origins = (o for source in sources for o in self.lineage.outputs(source, self.column))
        return {(root, o.is_plain or o.value) for o in origins for root in self.roots(o)}

    def _is_written_here(self, source: exp.Expr) -> bool:
        select = source.find(exp.Select) if isinstance(source, exp.Subquery) else None
        return select is not None and self.lineage.written(select).relation is None

    def _groupings(self, select: exp.Select) -> Iterator[list[exp.Expr]]:
        """The keys of each set of rows that the SELECT looks at together."""
        for window in own(select, exp.Window):
            yield window.args.get("partition_by") or []
        totals = [call for call in own(select, exp.AggFunc) if not call.find_ancestor(exp.Window)]
        group = select.args.get("group")
        if not all(map(self._only_counts_up, totals)):
            numbered = {str(at): item.unalias() for at, item in enumerate(select.selects, 1)}
            keys = group.expressions if group and not select.is_star else ()
            yield [numbered.get(key.name, key) if key.is_int else key for key in keys]

    def _only_counts_up(self, total: exp.Expr) -> bool:
        """`count(*) > 1` is true of part of a group only if it is true of the whole."""
        uses: list[exp.Expr] = [total]
        if isinstance(alias := total.parent, exp.Alias):
            if total.find_ancestor(exp.SetOperation):
                return False
            columns = self.lineage.tree.find_all(exp.Column)
            uses = [column for column in columns if column.name.lower() == alias.alias.lower()]
        return isinstance(total, exp.Count) and all(
            isinstance(use.parent, exp.GT | exp.GTE)
            and use.parent.expression.is_number
            and not use.find_ancestor(exp.Not)
            for use in uses
        )

    def _is_within_a_day(self, keys: list[exp.Expr], sources: list[exp.Expr]) -> bool:
        """Whether the window's edge, which is a midnight, cannot cut a group in two."""
        times = [o for source in sources for o in self.lineage.outputs(source, self.column)]
        return any(
            (isinstance(key, exp.Column) and key.name.lower() in self.keys)
            or all(self.lineage.is_same(key, origin) for origin in times)
            for key in keys
        )

"""A query's filters on stored columns, and the edits that turn one into a range."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product

from sqlglot import exp, parse_one

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Cut
from lakebill.advice.pruning.comparisons import (
    Comparison,
    comparison_of,
    comparisons_in,
    conditions_in,
)
from lakebill.advice.pruning.lineage import Lineage, Origin, Written, sources_of
from lakebill.advice.pruning.queries import Query
from lakebill.advice.pruning.ranges import Spelling, as_range, literal_moment
from lakebill.advice.pruning.savings import Days, Planner, cuts_from_metadata, is_read_whole
from lakebill.patching import Edit, NoSafePatchError, SqlTemplate, has_jinja, renders_as
from lakebill.patching.template import TRINO
from lakebill.sqltext.trees import column_sql


@dataclass(frozen=True)
class Filter:
    """Its nodes are those of `lineage.tree`."""

    lineage: Lineage
    comparison: Comparison
    origin: Origin
    has_one_range: bool  # the branches of a UNION may each need their own

    @property
    def written(self) -> Written:
        return self.lineage.written(self.comparison.node)

    @property
    def stored_range(self) -> str:
        """As a condition on the table itself."""
        column = column_sql(self.origin.column)
        test = self.comparison
        return as_range(test, self.origin.value, self.origin.kind, column, Spelling())

    @property
    def days(self) -> Days | None:
        """The UTC days of its range, if that is one stretch between literals."""
        first, last, ranged = date.min, date.max, parse_one(self.stored_range, TRINO)
        for test in ranged.flatten() if isinstance(ranged, exp.And) else [ranged]:
            bound = comparison_of(test.unnest())
            moment = literal_moment(bound.constants[0]) if bound else None
            if not (bound and moment and self.comparison.is_required):
                return None
            if bound.operator.startswith(">"):
                first = moment.date()
            else:
                last = (moment - timedelta(microseconds=bound.operator == "<")).date()
        return Days(self.origin, first, last)

    def edits(self, file: SqlTemplate) -> list[Edit]:
        """For the file in which the filter is written."""
        test = comparison_of(file.counterpart(self.written.node, self.written.within))
        ran = comparison_of(self.written.node)
        if not test or not ran or has_jinja(test.operand):
            raise NoSafePatchError("Jinja writes what is filtered")
        if not renders_as(test.operand, ran.operand, any_literals=False):
            raise NoSafePatchError("its file has another zone or format than the query that ran")
        if not self.has_one_range:
            raise NoSafePatchError("each branch of a UNION computes the value in its own way")
        start, _ = file.span(test.node)
        opening = file.file.text[file.file.line_start(start) : start].lower().split()
        indent = file.file.indent(start) + "    " * (opening in (["where"], ["on"]))
        gap = f"\n{indent}" if opening in ([], ["and"], ["where"], ["on"]) else " "

        def ranged(column: str, gap: str) -> str:
            spelling = Spelling(file.text_of, file.keyword, gap)
            return as_range(test, self.origin.value, self.origin.kind, column, spelling)

        if column := self._column_beside(test, file):
            return [file.replace(test.node, ranged(column, gap))]
        # Only an inner SELECT can see the column, so it gets the range, and the filter stays.
        site = self.origin.site
        select = site.parent_select if site else None
        is_alone = select and self.is_movable and len(self.lineage.copies(select)) == 1
        inner = self.lineage.written(select) if select and is_alone else None
        if not site or not inner or inner.within is not self.written.within:
            raise NoSafePatchError(f"{self.origin.column} cannot be named where the filter is")
        written = file.counterpart(inner.node, inner.within)
        return file.add_filter(written, ranged(site.sql("trino"), " "))

    @property
    def is_movable(self) -> bool:
        """Whether the table could be given the range, with no row of the answer lost."""
        return self.comparison.is_required and not self.origin.barrier

    def _column_beside(self, test: Comparison, file: SqlTemplate) -> str | None:
        """The stored column, as the filter's own SELECT can name it."""
        named = next(self.comparison.operand.find_all(exp.Column))
        if self.origin.site is named:
            return file.text_of(next(test.operand.find_all(exp.Column)))
        source = self.lineage.source_of(named)
        for name in self.lineage.names(source) if source else ():
            match self.lineage.outputs(source or named, name):
                case [only] if only.is_plain and only.column == self.origin.column:
                    if only.scan is self.origin.scan:
                        qualifier = f"{named.args['table'].sql('trino')}." if named.table else ""
                        return qualifier + column_sql(name)
        return None


def filters_of(lineage: Lineage) -> Iterator[Filter]:
    for comparison in comparisons_in(lineage.tree):
        origins = lineage.origins(comparison.operand)
        is_alike = len({(origin.kind, origin.is_plain) for origin in origins}) == 1
        # One range serves every branch of a UNION that passes the column on unchanged.
        named = comparison.operand.find(exp.Column)
        is_one = len(origins) == 1 or (is_alike and all(o.site is named for o in origins))
        yield from (Filter(lineage, comparison, origin, is_one) for origin in origins)


def cuts_of(estate: Estate, query: Query, filters: list[Filter], after_sql: str) -> list[Cut]:
    """What these filters save once they reach their tables, as they do in `after_sql`."""
    days = [one.days for one in filters]
    if all(days) and all(is_read_whole(estate, query.shape, f.origin.table) for f in filters):
        return cuts_from_metadata(estate, query, filter(None, days))
    return estate.shared(Planner).cuts(query, after_sql)


def with_conditions(lineage: Lineage, conditions: Iterable[tuple[exp.Expr, str]]) -> str:
    """The query with each of these sources of its rows filtered as it is read."""
    tree = lineage.tree.copy()
    copies = {id(node): copy for node, copy in zip(lineage.tree.dfs(), tree.dfs(), strict=True)}
    for source, condition in conditions:
        copy = copies[id(source)]
        alias = copy.args.get("alias") or exp.TableAlias(this=copy.this.copy())
        filtered = exp.Subquery(alias=alias.copy())
        copy.replace(filtered)
        rows = exp.select("*").from_(copy, copy=False)
        filtered.set("this", rows.where(condition, dialect=TRINO, copy=False))
    return tree.sql("trino")


def filtered_columns(lineage: Lineage) -> set[tuple[str, str]]:
    """Each table and column that some WHERE or join says more of than that it is not NULL."""
    columns = (c for clause in conditions_in(lineage.tree) for c in clause.find_all(exp.Column))
    tested = (c for c in columns if not isinstance(c.parent, exp.Is | exp.AggFunc))
    origins = [origin for column in tested for origin in lineage.origins(column)]
    for join in lineage.tree.find_all(exp.Join):
        for key, source in product(join.args.get("using") or (), sources_of(join.parent or join)):
            origins += lineage.outputs(source, key.name.lower())
    return {(origin.table, origin.column) for origin in origins}

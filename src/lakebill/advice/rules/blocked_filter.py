"""A filter outside a CTE or view whose window function, such as a dedupe, must see every row."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lakebill import prove
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.advice.pruning.filters import Filter, cuts_of, filters_of, with_conditions
from lakebill.advice.pruning.lineage import Lineage, dedupe_keys
from lakebill.advice.pruning.merging import once_each
from lakebill.advice.pruning.queries import Queries
from lakebill.advice.pruning.savings import saving_evidence
from lakebill.advice.pruning.timelines import Timelines
from lakebill.patching import NoSafePatchError


@once_each
def blocked_filter(estate: Estate) -> Iterator[Draft]:
    queries, timelines = estate.shared(Queries), estate.shared(Timelines)
    for query in queries.costliest():
        blocked = [
            (one, condition)
            for one, condition in blocked_in(query.lineage)
            if timelines.find(one.origin.table, one.origin.column)
        ]
        if not blocked:
            continue
        moved = [(one.origin.scan, condition) for one, condition in blocked]
        after_sql = with_conditions(query.lineage, moved)
        if not (cuts := cuts_of(estate, query, [one for one, _ in blocked], after_sql)):
            continue
        shape, (first, _) = query.shape, blocked[0]
        column, keys = first.origin.column, ", ".join(dedupe_keys(first.origin.barrier))
        place = query.lineage.written(first.origin.barrier or query.lineage.tree).relation
        yield Draft(
            subject=shape.subject,
            summary=f"Its filter on {column} comes after a dedupe that reads all history.",
            evidence=[
                f"{place or 'A CTE or subquery'} numbers the rows of each {keys}, and Trino "
                f"cannot move a filter on {column} below that.",
                *saving_evidence(cuts),
            ],
            steps=[
                f"Check that all the rows of one {keys} have the same {column}.",
                f"Add {column} to the window's PARTITION BY, and Trino will move the filter.",
                "There is no patch, since only your data can say that the answer is the same.",
            ],
            gives_up=f"A {keys} whose {column} changes would be kept once for each value of it.",
            effects=cuts,
            prove=partial(
                prove.prove, estate.settings, query.sql, after_sql, schema=shape.default_schema
            ),
        )


def blocked_in(lineage: Lineage) -> Iterator[tuple[Filter, str]]:
    """Each filter that a dedupe holds back, as a condition on the table itself."""
    for one in filters_of(lineage):
        if one.comparison.is_required and dedupe_keys(one.origin.barrier):
            with suppress(NoSafePatchError):
                yield one, one.stored_range

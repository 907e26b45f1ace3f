"""A query that reads every day of a table, because it asks for none in particular."""

from collections.abc import Iterator
from datetime import timedelta

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.advice.pruning.filters import filtered_columns
from lakebill.advice.pruning.lineage import Lineage, Origin
from lakebill.advice.pruning.merging import once_each
from lakebill.advice.pruning.queries import Queries, Query
from lakebill.advice.pruning.savings import cut_of, is_read_whole, saving_evidence
from lakebill.advice.pruning.timelines import Timeline, Timelines

ASSUMED_DAYS = 30  # that a reader who names no days is taken to want


@once_each
def no_partition_filter(estate: Estate) -> Iterator[Draft]:
    timelines = estate.shared(Timelines)
    for query in estate.shared(Queries).costliest(lambda shape: shape.kind != "test"):
        shape, tested = query.shape, filtered_columns(query.lineage)
        watermarks = {(origin.table, origin.column) for origin in watermarks_in(query.lineage)}
        for table in shape.reads:
            lines = timelines.of(table) if is_read_whole(estate, shape, table) else []
            if not lines or not lines[0].is_partition:
                continue
            columns = {(table, line.column) for line in lines}
            if columns & tested:
                continue
            if marked := [line for line in lines if (table, line.column) in watermarks]:
                yield from _drafted(query, marked[0], is_watermark=True)
            elif shape.statement_type == "select":  # a build's history is full_rebuild's matter
                yield from _drafted(query, lines[0], is_watermark=False)


def watermarks_in(lineage: Lineage) -> Iterator[Origin]:
    """The columns of which a SELECT takes only the greatest value."""
    for select in lineage.tree.find_all(exp.Select):
        totals = [total for item in select.selects for total in item.find_all(exp.AggFunc)]
        if len(totals) == 1 and isinstance(totals[0], exp.Max) and not select.args.get("group"):
            yield from (origin for origin in lineage.origins(totals[0].this) if origin.is_plain)


def _drafted(query: Query, line: Timeline, *, is_watermark: bool) -> Iterator[Draft]:
    shape, newest = query.shape, line.newest(query.shape.ran_at.date())
    saved_share = 1 - line.share_of(newest - timedelta(ASSUMED_DAYS))
    if not (cuts := cut_of(shape, line.table, saved_share)):
        return
    condition = f"{line.column} >= current_date - interval '{ASSUMED_DAYS}' day"
    yield Draft(
        subject=shape.subject,
        summary=f"It reads all of {line.table} to find its newest {line.column}."
        if is_watermark
        else f"It has no filter on {line.column}, so it reads all of {line.table}.",
        evidence=[
            f"The table holds {line.oldest} to {newest}, and gains a partition as time passes.",
            *saving_evidence(cuts),
            f"Assumed: the last {ASSUMED_DAYS} days are enough.",
        ],
        steps=[
            f"Where it reads {line.table}, add `{condition}`, or the days that are needed.",
            "There is no patch, since only its owner knows which days those are.",
        ],
        gives_up=f"The greatest {line.column} is NULL once the table has been idle for that long."
        if is_watermark
        else "Every row before those days, so the answer changes.",
        effects=cuts,
    )

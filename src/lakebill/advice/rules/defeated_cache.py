"""The same question, asked again of the same data, and paid for again."""

from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Cut, Draft
from lakebill.advice.shapes import Shape
from lakebill.files import sql_beside
from lakebill.sqltext.trees import CLOCKS

MIN_DAYS = 3
MIN_REPEATS = 50
MIN_SHARE = 0.25

_SWITCHES = {
    "trino": "Trino keeps no results: cache them for an hour in the tool that asks.",
    "athena": "Have the client turn on Athena's query result reuse, with an age of 60 minutes.",
    "bigquery": "Check that the client leaves useQueryCache on. BigQuery also skips its cache for "
    "wildcard, external and streaming tables, and for views that read the clock.",
}


def defeated_cache(estate: Estate) -> Iterator[Draft]:
    estate.require_days(MIN_DAYS)
    basis = estate.workload.basis
    sql = sql_beside(__file__, "defeated_cache")
    for row in estate.fetch(sql, min_repeats=MIN_REPEATS, min_share=MIN_SHARE):
        shape = estate.shapes_by_id[row["shape"]]
        if shape.tree is None or shape.tree.find(exp.Rand, exp.Uuid, exp.TableSample):
            continue  # each run is meant to differ, or may be
        causes = dict(_causes(shape, shape.tree, row))
        switch = [] if causes and shape.source == "bigquery" else [_SWITCHES[shape.source]]
        yield Draft(
            subject=shape.subject,
            summary="It pays again for an answer that it already had.",
            evidence=[
                f"{basis}: {row['repeats']:,} of {row['runs']:,} runs repeated one by the same "
                "user in the same hour, and scanned exactly the same bytes.",
                *causes,
            ],
            steps=[*causes.values(), *switch],
            gives_up="An answer may be up to an hour old.",
            effects=[Cut(shape, runs_saved=row["repeats"] / row["runs"])],
        )


def _causes(shape: Shape, tree: exp.Expr, row: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each with its remedy."""
    if shape.source != "trino" and (clock := tree.find(*CLOCKS)):
        yield (
            f"It calls {clock.key.replace('current', 'current_')}, so the engine cannot cache it.",
            "Have the client send the date, or the time rounded to the hour, as a literal.",
        )
    if row["new_times"] >= row["repeats"] / 2:
        yield "Its text has the time of each run in it.", "Round that time to the hour."
    if row["new_comments"] >= row["repeats"] / 2 and shape.source == "bigquery":
        yield (
            "A comment in it changes on each run, and the cache needs the same text.",
            "Move what changes from the comment to a job label.",
        )

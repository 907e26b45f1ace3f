"""Many queries that sum the same detail again, where one small table could serve them all."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Added, Cut, Draft
from lakebill.advice.shapes import Shape
from lakebill.connections.trino import QueryFailedError
from lakebill.pricing.month import DAYS_OF_WORK
from lakebill.units import format_bytes

if TYPE_CHECKING:
    from lakebill.advice.layout.aggregate import Aggregate
    from lakebill.advice.layout.study import Study

MIN_RUNS_PER_MONTH = 100
MIN_RETURN = 3  # bytes saved, for each that refreshing reads
_SHOWN = 3


def missing_aggregate(estate: Estate) -> Iterator[Draft]:
    _ = estate.estimator  # the imports wait for it, since they are slow
    from lakebill.advice.layout.aggregate import best_aggregate
    from lakebill.advice.layout.study import studies

    for study in estate.shared(studies):
        shapes = [s for s in study.readers if s.statement_type == "select" and s.kind != "test"]
        if sum(shape.runs_per_month for shape in shapes) >= MIN_RUNS_PER_MONTH:
            with suppress(QueryFailedError):  # Trino no longer accepts what they summed
                if (found := best_aggregate(study, shapes)) and (draft := _draft(study, found)):
                    yield draft


def _draft(study: "Study", aggregate: "Aggregate") -> Draft | None:
    estate, shapes = study.estate, aggregate.shapes
    writers = (
        s for s in estate.writers.get(study.name, ()) if s.statement_type not in ("ddl", "other")
    )
    refreshes = max((shape.runs_per_month for shape in writers), default=DAYS_OF_WORK)
    refresh_bytes = estate.estimator.estimate(aggregate.query.sql("trino")).physical.expected_bytes
    cuts = [Cut(shape, aggregate.saved_bytes(shape), study.name) for shape in shapes]
    saved = sum(cut.saved_bytes * cut.shape.runs_per_month for cut in cuts)
    runs = sum(shape.runs_per_month for shape in shapes)
    if (
        not refresh_bytes
        or runs < MIN_RUNS_PER_MONTH
        or saved < refresh_bytes * refreshes * MIN_RETURN
    ):
        return None

    def shown(tree: exp.Expr) -> str:
        return estate.shown_sql(tree.sql("trino", comments=False))

    table = aggregate.table.sql("trino") + aggregate.properties
    steps = [
        f"CREATE OR REPLACE TABLE {table} AS {shown(aggregate.query)};",
        f"Run that after each change to {study.name}"
        + (f", as a dbt model that refers to {study.node.name}." if study.node else "."),
        *(f"In {shape.subject}: {shown(aggregate.served(shape))};" for shape in shapes),
    ]
    if estate.masked:
        steps.append("--unmask shows the literals in place of each ?.")
    return Draft(
        subject=f"table {study.name}",
        summary=f"One aggregate table could serve {runs:,.0f} queries a month that sum its rows.",
        evidence=[
            f"At the grain they need, its {aggregate.detail_rows:,} rows come to about "
            f"{aggregate.rows:,} (modelled from a sample).",
            *(
                f"The {shape.subject} reads {format_bytes(shape.reads[study.name].scanned_bytes)} "
                f"of it (measured), {shape.runs_per_month:,.0f} times a month."
                for shape in shapes[:_SHOWN]
            ),
        ],
        steps=steps,
        gives_up=(
            "One more table to own. It is as fresh as its last refresh, and answers nothing below "
            f"its grain. The saving is net of {refreshes:,.0f} full refreshes a month, one for "
            f"each write (assumed), of {format_bytes(refresh_bytes)} each."
        ),
        effects=[*cuts, Added(shapes[0], refresh_bytes, refreshes)],
        prove=partial(_prove, estate, aggregate),
    )


def _prove(estate: Estate, aggregate: "Aggregate") -> Any:
    """The first proof that is not `same`, or else the heaviest query's."""
    from lakebill import prove

    def one(shape: Shape) -> prove.Proof:
        after = aggregate.served(shape, aggregate.query.subquery()).sql("trino")
        return prove.prove(estate.settings, shape.sql or "", after, schema=shape.default_schema)

    proofs = list(map(one, aggregate.shapes))
    proof = next((proof for proof in proofs if not proof.same), proofs[0])
    note = "The aggregate was computed within the query, so the bytes after include its refresh."
    return replace(proof, notes=[*proof.notes, note])

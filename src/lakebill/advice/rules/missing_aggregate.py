"""Many queries that sum the same detail again, where one small table could serve them all."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from sqlglot import exp

from lakebill import prove
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Added, Cut, Draft
from lakebill.advice.shapes import Shape
from lakebill.units import format_bytes

if TYPE_CHECKING:
    from lakebill.advice.layout.aggregate import Aggregate

MIN_RUNS_PER_MONTH = 100
MIN_RETURN = 3  # bytes saved, for each that refreshing reads
_SHOWN = 3


def missing_aggregate(estate: Estate) -> Iterator[Draft]:
    estate.require("estimator")  # before the imports, which are slow
    from lakebill.advice.layout.aggregate import best_aggregate, servable
    from lakebill.advice.layout.study import first_few, studies

    shapes = {study: servable(study) for study in estate.shared(studies)}
    suspects = [study for study in shapes if _runs(shapes[study]) >= MIN_RUNS_PER_MONTH]
    for study in first_few(suspects, "use for an aggregate"):
        aggregate = best_aggregate(study, shapes[study])
        if aggregate and _runs(aggregate.shapes) >= MIN_RUNS_PER_MONTH and _pays(aggregate):
            yield _draft(aggregate)


def _runs(shapes: Iterable[Shape]) -> float:
    return sum(shape.runs_per_month for shape in shapes)


def _pays(aggregate: "Aggregate") -> bool:
    saved = sum(aggregate.saved_bytes(shape) * shape.runs_per_month for shape in aggregate.shapes)
    return saved >= aggregate.refresh_bytes * aggregate.refreshes_per_month * MIN_RETURN


def _draft(aggregate: "Aggregate") -> Draft:
    study, estate, shapes = aggregate.study, aggregate.study.estate, aggregate.shapes
    refreshes, refresh_bytes = aggregate.refreshes_per_month, aggregate.refresh_bytes
    cuts = [Cut(shape, aggregate.saved_bytes(shape), study.name) for shape in shapes]

    def shown(tree: exp.Expr) -> str:
        return estate.shown_sql(tree.sql("trino", comments=False))

    table = aggregate.table.sql("trino") + aggregate.properties
    steps = [
        f"CREATE OR REPLACE TABLE {table} AS {shown(aggregate.query)};",
        f"Run that after each change to {study.name}"
        + (f", as a dbt model that refers to {study.node.name}." if study.node else "."),
        *(f"In {shape.subject}: {shown(aggregate.served(shape))};" for shape in shapes),
    ]
    if aggregate.query.find(exp.Literal):
        steps.append("Check that the table's literals are the same in every run of those queries.")
    if estate.masked:
        steps.append("--unmask shows each literal in place of its ?.")
    return Draft(
        subject=f"table {study.name}",
        summary=f"One aggregate table could serve {_runs(shapes):,.0f} of its queries a month.",
        evidence=[
            f"At the grain they need, its {study.rows:,} rows come to about "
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


def _prove(estate: Estate, aggregate: "Aggregate") -> prove.Proof:
    """The first proof that is not `same`, or else the heaviest query's."""

    def one(shape: Shape) -> prove.Proof:
        after = aggregate.served(shape, aggregate.query.subquery()).sql("trino")
        return prove.prove(estate.settings, shape.sql or "", after, schema=shape.default_schema)

    proofs = list(map(one, aggregate.shapes))
    proof = next((proof for proof in proofs if not proof.same), proofs[0])
    note = "The aggregate was computed within the query, so the bytes after include its refresh."
    return replace(proof, notes=[*proof.notes, note])

"""Queries that read no table, and keep a warehouse from suspending."""

from collections.abc import Iterator

from sqlglot import exp

from lakebill.advice.estate import Estate, MissingInputError
from lakebill.advice.finding import Direct, Draft
from lakebill.advice.shapes import Shape
from lakebill.advice.workload import Change, Load
from lakebill.pricing.month import DAYS_OF_WORK
from lakebill.pricing.shapes import PerSecond
from lakebill.units import format_money

MIN_RUNS = 24
MIN_RUNS_PER_MONTH = 24 * DAYS_OF_WORK
MIN_SHARE_OF_BILL = 0.02
_NAMED = 5


def health_checks(estate: Estate) -> Iterator[Draft]:
    """One finding for them all: stopping one saves nothing while another goes on."""
    warehouse, workload = estate.plan.compute, estate.workload
    if not isinstance(warehouse, PerSecond):
        raise MissingInputError("it applies only to a plan whose warehouse suspends")
    probes = [
        shape for shape in estate.shapes if _is_probe(shape, 1 if workload.month else MIN_RUNS)
    ]
    if not probes:
        return
    probes.sort(key=lambda shape: -shape.runs_per_month)
    now = workload.replayed_cost()
    quiet = workload.replayed_cost(Load(Change(shape.id), runs=0) for shape in probes)
    if float(now - quiet) < MIN_SHARE_OF_BILL * float(now):
        return
    yield Draft(
        subject="health checks",
        summary="They keep the warehouse awake.",
        evidence=[
            *(
                f"{estate.shown_sql(shape.sql or '', shape.source)[:80]} runs "
                f"{shape.runs_per_month / DAYS_OF_WORK:,.0f} times a day, "
                f"as {shape.user_name or 'unknown'}."
                for shape in probes[:_NAMED]
            ),
            f"Modelled by replaying the queries on a warehouse that suspends after "
            f"{warehouse.suspend_after_seconds:,} s: a month costs {format_money(now)} with "
            f"these checks, and {format_money(quiet)} without.",
            "Assumed: the vendor runs them on the warehouse. Some answer a constant without one.",
        ],
        steps=[
            "Turn off the connection pool's validation query and keep-alive, or validate only "
            "when a connection is borrowed.",
            "Point monitors at a status endpoint in place of SQL.",
        ],
        gives_up="The first query after a quiet spell waits for the warehouse, and its caches.",
        effects=[Direct("awake warehouse", now - quiet)],
        owned_like=probes[0],
    )


def _is_probe(shape: Shape, min_runs: int) -> bool:
    is_frequent = shape.queries >= min_runs and shape.runs_per_month >= MIN_RUNS_PER_MONTH
    if not is_frequent or shape.scanned_bytes or shape.output_table or shape.model_id:
        return False
    return isinstance(shape.tree, exp.Select) and not shape.tree.find(exp.From)

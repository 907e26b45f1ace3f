"""Tables that are built far more often than anything downstream looks at them.

A build is needed if it is the last before a query reads the table, or before a needed build of a
table that this one feeds. So a weekly report's demand travels up the graph.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from statistics import median

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Added, Cut, Draft, Effect
from lakebill.advice.flows import Flow, flows
from lakebill.attribution.side_tables import load
from lakebill.files import sql_beside
from lakebill.units import format_money

MIN_DAYS = 14
MIN_SLOWDOWN = 4
HOUR = 3_600
CADENCES = {168 * HOUR: "weekly", 24 * HOUR: "daily", 6 * HOUR: "every 6 hours", HOUR: "hourly"}
_JITTER = 0.9
_LATELY = 72 * HOUR
_NAMED = 8


@dataclass
class Builds:
    """Times are in seconds, and in order."""

    flow: Flow
    starts: list[float]
    ends: list[float]
    needed: set[int]  # positions in those
    cadence_seconds: int | None = None  # a slower one that would do

    @property
    def kept_share(self) -> float:
        span = self.starts[-1] - self.starts[0]
        return (span / (self.cadence_seconds or 1) + 1) / len(self.starts)


def needless_refreshes(estate: Estate) -> Iterator[Draft]:
    estate.require_days(MIN_DAYS)
    tables = _builds(estate)
    now = estate.workload.last_at.replace(tzinfo=UTC).timestamp()
    in_order = _pass_demand_upstream(tables)
    for builds in in_order:
        builds.cadence_seconds = _slower_cadence(builds, now)
    too_fast = {builds.flow.table: builds for builds in in_order if builds.cadence_seconds}
    for root in reversed(in_order):
        if too_fast.pop(root.flow.table, None):
            chain = [root]
            for builds in chain:  # it grows as it goes
                chain += [too_fast.pop(t) for t in sorted(builds.flow.feeds) if t in too_fast]
            yield _draft(estate, chain)


def _builds(estate: Estate) -> dict[str, Builds]:
    built = estate.shared(flows)
    roles = (
        {"table_name": flow.table, "shape": shape.id, "role": role}
        for flow in built.values()
        for role, shapes in (("builder", [flow.builder]), ("consumer", flow.consumers))
        for shape in shapes
    )
    load(estate.db, "cadences", {"table_name": "TEXT", "shape": "UBIGINT", "role": "TEXT"}, roles)
    rows = estate.db.sql(sql_beside(__file__, "needless_refreshes")).fetchall()
    return {
        table: Builds(built[table], starts, ends, {bisect_left(ends, end) for end in read_ends})
        for table, starts, ends, read_ends in sorted(rows)
    }


def _pass_demand_upstream(tables: dict[str, Builds]) -> list[Builds]:
    """Returns them with each before those that feed it, less any in or above a cycle."""
    graph = TopologicalSorter({table: sorted(it.flow.feeds) for table, it in tables.items()})
    with suppress(CycleError):
        graph.prepare()
    in_order = []
    while ready := graph.get_ready():
        graph.done(*ready)
        for builds in (tables[table] for table in ready):
            for fed in (tables[table] for table in builds.flow.feeds):
                builds.needed |= {
                    bisect_right(builds.ends, fed.starts[at]) - 1 for at in fed.needed
                }
            builds.needed.discard(-1)
            if len(builds.needed) < 2 or not _is_free_to_slow(builds.flow):  # demand is unknown
                builds.needed = set(range(len(builds.starts)))
            in_order.append(builds)
    return in_order


def _is_free_to_slow(flow: Flow) -> bool:
    """Other writers have schedules of their own, and an exposure may read without a query."""
    is_alone = len({shape.spender_id for shape in flow.writers}) == 1
    is_unseen = flow.is_exported or (flow.is_exposed and not flow.consumers)
    return is_alone and flow.is_reproducible and not is_unseen


def _slower_cadence(builds: Builds, now: float) -> int | None:
    """The slowest that is no slower than three in four of the gaps between needed builds."""
    if len(builds.starts) < MIN_SLOWDOWN * len(builds.needed):
        return None
    gaps = sorted(b - a for a, b in pairwise(builds.starts[at] for at in sorted(builds.needed)))
    fits = (seconds for seconds in CADENCES if seconds * _JITTER <= gaps[len(gaps) // 4])
    if (cadence := next(fits, None)) is None:
        return None
    # Lately too, or someone has slowed it already.
    for span in (builds.starts[-1] - builds.starts[0], max(cadence, _LATELY)):
        count = len(builds.starts) - bisect_left(builds.starts, now - span)
        if count < MIN_SLOWDOWN * span / cadence:
            return None
    return cadence


def _draft(estate: Estate, chain: list[Builds]) -> Draft:
    basis = estate.workload.basis
    named, others = chain[:_NAMED], len(chain) - _NAMED
    evidence = [
        f"{basis}: {it.flow.subject} was built {len(it.starts):,} times, every "
        f"{median(b - a for a, b in pairwise(it.starts)) / 60:,.0f} minutes, for "
        f"{format_money(it.flow.monthly_cost)} a month. {len(it.needed):,} builds reached a reader."
        for it in named
    ]
    steps = [
        f"Build {', '.join(subjects)} {name}, in time for the readers."
        for seconds, name in CADENCES.items()
        if (subjects := [it.flow.subject for it in chain if it.cadence_seconds == seconds])
    ]
    downstream = f", and so are {len(chain) - 1:,} more downstream" if len(chain) > 1 else ""
    return Draft(
        subject=chain[0].flow.subject,
        summary=f"It is built more often than any reader needs{downstream}.",
        evidence=[*evidence, *([f"And {others:,} more."] if others > 0 else [])],
        steps=[*steps, "Slow down whatever sync or trigger starts these builds, too."],
        gives_up="Freshness between builds, for a reader who comes at a new time. An incremental "
        "model's lookback must cover the longer gap.",
        effects=[effect for builds in chain for effect in _effects(builds)],
        owned_like=chain[0].flow.builder,
    )


def _effects(builds: Builds) -> Iterator[Effect]:
    flow, skipped = builds.flow, 1 - builds.kept_share
    for shape in flow.upkeep:
        # A test with a schedule of its own does not slow down with the build.
        if shape.queries >= len(builds.starts) / 2:
            yield Cut(shape, runs_saved=skipped)
    for shape in flow.writers:
        if shape.statement_type in ("insert", "merge") and shape.queries >= len(builds.starts) / 2:
            # The builds that remain still have all the new rows to read.
            own = shape.reads.get(flow.table)
            new_bytes = (shape.scanned_bytes or 0) - ((own and own.scanned_bytes) or 0)
            kept_runs = shape.runs_per_month * builds.kept_share
            yield Added(shape, new_bytes * skipped / builds.kept_share, kept_runs)

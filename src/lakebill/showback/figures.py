"""The figures that every row of every report has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from lakebill.ledger.tables import OPERATIONS

if TYPE_CHECKING:
    from lakebill.pricing import QueryCosts

ALL_ROWS = 2**62

# Columns of `spend`, `reads` and `totals`. All are integers, so that rows add up exactly.
MEASURES = (
    *("queries", "runs", "failed_queries", "unmeasured_queries", "unpriced_queries"),
    *("untraced_queries", "simulated_queries"),
    *("scanned_bytes", "billed_bytes", "cpu_microseconds", "units", "test_units"),
    *(f"{operation.lower()}_requests" for operation in OPERATIONS),
)
SUMS = ", ".join(f"sum({measure}) AS {measure}" for measure in MEASURES)


@dataclass(frozen=True)
class Figures:
    """A sum leaves out the queries that lack its figure, and is None when they all do."""

    queries: int
    failed_queries: int
    unmeasured_queries: int  # their bytes are unknown
    unpriced_queries: int
    untraced_queries: int  # no request of theirs is known, perhaps because they made none
    simulated_queries: int  # tagged simulated=true, so their quantities were not measured
    scanned_bytes: int | None
    billed_bytes: int | None
    cpu_seconds: float | None
    requests: dict[str, int] | None  # by operation, from the engine's traces
    cost: Decimal | None


@dataclass(frozen=True)
class Period:
    """An end that was not asked for is the time of the first or the last query."""

    start: datetime | None
    end: datetime | None
    run: str | None

    def __str__(self) -> str:
        start, end = (
            moment and moment.isoformat(" ", "seconds").removesuffix(":00")
            for moment in (self.start, self.end)
        )
        span = f"{start or 'the beginning'} to {end or 'the present'} UTC"
        return f"run {self.run}, {span}" if self.run else span


def figures(sums: Mapping[str, Any], costs: "QueryCosts") -> dict[str, Any]:
    """The fields of `Figures`, from a row of sums."""

    def measure(name: str) -> Any:
        # Where there are no queries, nothing was spent.
        return sums.get(name) if sums.get("queries") else 0

    requests = {operation: sums.get(f"{operation.lower()}_requests") for operation in OPERATIONS}
    microseconds = measure("cpu_microseconds")
    return {name: measure(name) for name in Figures.__annotations__ if name in MEASURES} | {
        "cpu_seconds": None if microseconds is None else microseconds / 1e6,
        "requests": None if None in requests.values() else requests,
        "cost": costs.cost(measure("units")),
    }


def known_sum(costs: Sequence[Decimal | None]) -> Decimal | None:
    """As SQL sums: without the unknown ones, and unknown if they all are."""
    known = [cost for cost in costs if cost is not None]
    return None if costs and not known else sum(known, Decimal(0))

"""How hard each shape works for what it reads. A median, so that one bad run says nothing."""

from dataclasses import dataclass

from lakebill.advice.estate import Estate, MissingInputError
from lakebill.advice.shapes import Shape
from lakebill.files import sql_beside
from lakebill.pricing.shapes import PerByte

MIN_RUNS = 3
FAN_OUT_RATIO = 10
FAN_OUT_ROWS = 10_000_000


@dataclass(frozen=True)
class Effort:
    shape: Shape
    basis: str
    runs: int
    cpu_seconds: float | None
    run_seconds: float | None
    scanned_bytes: float | None
    scanned_rows: float | None
    joined_rows: float | None
    spilled_bytes: float | None
    typical_task_seconds: float | None
    slowest_task_seconds: float | None

    @property
    def method(self) -> str:
        return f"{self.basis}, as the median of {self.runs:,} runs"

    @property
    def fans_out(self) -> bool:
        joined, scanned = self.joined_rows or 0, self.scanned_rows or 0
        return joined >= FAN_OUT_ROWS and joined >= FAN_OUT_RATIO * scanned > 0


def efforts(estate: Estate, figure: str, *, lacking: str) -> list[Effort]:
    """Those for which the history has this figure. `lacking` says what it is, if it has none."""
    if not estate.db.sql(f"SELECT 1 FROM work WHERE {figure} NOTNULL LIMIT 1").fetchall():
        raise MissingInputError(f"it needs {lacking}, which this history lacks")
    return [effort for effort in estate.shared(_efforts) if getattr(effort, figure) is not None]


def billing_remark(estate: Estate) -> list[str]:
    is_per_byte = isinstance(estate.plan.compute, PerByte)
    return ["This plan bills bytes, so the fix buys time rather than money."] if is_per_byte else []


def _efforts(estate: Estate) -> list[Effort]:
    # A projected month is made of one measured run of each.
    rows = estate.fetch(
        sql_beside(__file__, "effort"), min_runs=1 if estate.workload.month else MIN_RUNS
    )
    basis = estate.workload.basis
    return [Effort(estate.shapes_by_id[row.pop("shape")], basis, **row) for row in rows]

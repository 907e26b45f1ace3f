"""A night loads the same refunds, and leaves no object without an owner."""

from lakebill.lab.course import Desk, retail
from lakebill.units import format_bytes

from .prepare import run_a_night


def main(desk: Desk) -> None:
    night, left = run_a_night(desk, desk.attempt)

    desk.require_same("the night's refunds are loaded", retail.REFUNDS, "SELECT * FROM fct_refund")
    desk.require(
        "a night leaves nothing behind",
        left.objects <= 0,
        f"It left {left.objects} objects with no owner, {format_bytes(left.bytes)} in all.",
    )

    desk.bill("before", [desk.starter.spent("nightly run").daily()])
    desk.bill("after", [night.daily()])

"""The report shows the same rows, and fits the cap on both meters."""

from lakebill import estimate
from lakebill.lab.course import Desk
from lakebill.units import format_bytes

from .prepare import CAP_BYTES, REPORT

TABLES = ("plain", "by_month", "by_date", "by_customer", "by_month_and_date")
VIEWS_PER_DAY = 24


def main(desk: Desk) -> None:
    sql = desk.attempt.sql(REPORT)
    before = desk.starter.spent("report")
    after = desk.attempt.query("report", sql, schema=desk.schema)
    logical = estimate.Estimator(desk.lab.settings).estimate(sql, desk.schema).logical

    desk.require_same(
        "the report shows the same rows",
        desk.starter.sql(REPORT),
        sql,
        schema=desk.schema,
        vary=dict.fromkeys(TABLES, f"(customer_id + {desk.salt % 7}) % 7 > 0"),
    )
    meters = {"physical": after.scanned_bytes, "logical": logical.upper_bound_bytes}
    for meter, size_bytes in meters.items():
        desk.require(
            f"it fits the cap on the {meter} meter",
            size_bytes is not None and size_bytes <= CAP_BYTES,
            "`lakebill estimate` cannot bound it, and says why."
            if size_bytes is None
            else f"{format_bytes(size_bytes)} is over {format_bytes(CAP_BYTES)}.",
        )
        desk.figure(f"solved.{meter}", format_bytes(size_bytes))

    desk.bill("before", [before.daily(VIEWS_PER_DAY)])
    desk.bill("after", [after.daily(VIEWS_PER_DAY)])

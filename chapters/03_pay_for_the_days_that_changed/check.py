"""A daily run reads about a window's worth, builds the same tables, and its tests still bite."""

from lakebill.files import sql_beside
from lakebill.lab.course import Desk, retail
from lakebill.lab.retailer import LATE_DAYS, RUN_DAY
from lakebill.units import format_bytes

from .prepare import bytes_by_part, run_the_day

DAYS_ALLOWED = 14  # each part holds two or more readers of a four-day window
UNSPOIL = "DELETE FROM fct_sales_line WHERE store_id = -1"
UNIQUE = "unique_fct_sales_line_line_id"
TESTS = {
    UNIQUE,
    "not_null_fct_sales_line_line_id",
    "sales_line_amount_adds_up",
    "sales_line_store_exists",
    "sales_line_date_exists",
    "sales_line_payment_is_known",
}


def main(desk: Desk) -> None:
    before, after = desk.starter.spent("daily build"), run_the_day(desk, desk.attempt)
    if after.failed_tests:  # dbt has skipped what depends on them, so there is no run to judge
        desk.require("the run's tests pass", False, f"{', '.join(after.failed_tests)} failed.")
        return

    parts_before, parts_after = bytes_by_part(before), bytes_by_part(after)
    for part in ("merges", "reports", "tests"):
        times = desk.retailer.days / DAYS_ALLOWED
        desk.require_fewer(
            f"the {part} read their window", parts_before[part], parts_after[part], times=times
        )
        desk.figure(f"{part}_after", format_bytes(parts_after[part]))
    desk.bill("before", [before.daily()])
    desk.bill("after", [after.daily()])

    # What follows takes as long again, and cannot turn a failure into a pass.
    if desk.verdict.passed:
        same_tables(desk)
    if desk.verdict.passed:
        tests_still_bite(desk)


def same_tables(desk: Desk) -> None:
    desk.require_same(
        "the fact holds each line once",
        sql_beside(__file__, "lines_by_date").format(fact=f"({retail.SALES_LINES})"),
        sql_beside(__file__, "lines_by_date").format(fact="fct_sales_line"),
    )
    desk.require_same(
        "the revenue report is right",
        sql_beside(__file__, "net_revenue").format(refunds=retail.REFUNDS),
        "SELECT * FROM rpt_daily_net_revenue",
    )


def tests_still_bite(desk: Desk) -> None:
    spoil_a_line(desk, days_old=LATE_DAYS)
    missed = TESTS - set(desk.attempt.build("test", "--select", *TESTS))
    desk.require(
        "the daily tests catch a bad line in the window",
        not missed,
        f"A line {LATE_DAYS} days old broke every rule, and got past {', '.join(sorted(missed))}.",
    )

    desk.lab.trino(desk.attempt.schema).run(UNSPOIL)
    spoil_a_line(desk, days_old=10)
    weekly = desk.attempt.build("test", "--select", UNIQUE, variables={"test_all_history": True})
    desk.require(
        "the weekly tests catch an old duplicate",
        UNIQUE in weekly,
        f"With test_all_history set, {UNIQUE} missed a copy of a line 10 days old.",
    )


def spoil_a_line(desk: Desk, days_old: int) -> None:
    spoil = sql_beside(__file__, "spoil_a_line").format(run_day=RUN_DAY, days_old=days_old)
    desk.lab.trino(desk.attempt.schema).run(spoil)

"""After a day's deliveries, the tile shows the same rows for less, with its refresh counted."""

from lakebill.lab.course import Desk, retail
from lakebill.units import format_bytes

from .prepare import TILE, go_back_to_last_night, view

VIEWS_A_DAY = 1_200


def main(desk: Desk) -> None:
    attempt = desk.attempt
    yours = ("--select", "agg_daily_store_sales", *changed_models(desk))

    go_back_to_last_night(desk)
    attempt.build("run", *yours)
    retail.deliver(desk)
    attempt.build("run", "--select", "fct_sales_line")
    refresh = attempt.dbt("run", *yours, name="refresh")
    before, after = view(desk, desk.starter), view(desk, attempt)

    # From the deliveries, since the fact is built from the attempt's files too.
    true_fact = f"WITH fct_sales_line AS ({retail.SALES_LINES})"
    truth = f"{true_fact} SELECT * FROM ({desk.starter.sql(TILE)}\n)"
    desk.require_same("the tile shows the same rows", truth, attempt.sql(TILE))
    towns = [str(row[0]) for row in after.rows]
    desk.require("the towns are in order", towns == sorted(towns), "Keep the ORDER BY.")
    desk.require_fewer(
        "a day of views and one refresh read a tenth",
        VIEWS_A_DAY * before.scanned_bytes,
        VIEWS_A_DAY * after.scanned_bytes + refresh.scanned_bytes,
        times=10,
    )

    desk.figure("view", format_bytes(after.scanned_bytes), tolerance=0.15)
    desk.figure("refresh", format_bytes(refresh.scanned_bytes))
    desk.bill("before", [before.daily(VIEWS_A_DAY, hours=(7, 19))])
    desk.bill("after", [after.daily(VIEWS_A_DAY, hours=(7, 19)), refresh.daily()])


def changed_models(desk: Desk) -> list[str]:
    """Whatever they are called, their nightly run is charged to the tile."""
    starter, attempt = (
        {
            (path.stem, project.text(path.absolute()))
            for path in project.folder.glob("models/**/*.sql")
        }
        for project in (desk.starter, desk.attempt)
    )
    return sorted(name for name, _ in attempt - starter)

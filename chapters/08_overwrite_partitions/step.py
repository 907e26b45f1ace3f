"""One week under the merge's rivals, each reconciled against the source."""

from collections.abc import Sequence
from datetime import date, timedelta

from lakebill.connections.trino import Trino
from lakebill.files import sql_beside
from lakebill.lab import adverts, show
from lakebill.lab.course import Desk
from lakebill.lab.retailer import RUN_DAY
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes

from .prepare import WEEK, go_back_a_week

OLDEST_CHANGE = WEEK[0] - timedelta(days=adverts.LATE_DAYS)


def main(desk: Desk) -> None:
    merge = desk.starter.spent(str(WEEK[0]))
    show.meters("one daily run", {"merge on event_id": merge.totals})
    desk.figure("merge", format_bytes(merge.scanned_bytes))
    desk.figure("days", str(adverts.history_days(desk)))
    table = []

    def judge(name: str, key: str, week_bytes: int) -> None:
        found = adverts.reconcile(desk, desk.starter.schema, since=OLDEST_CHANGE)
        read, fall = format_bytes(week_bytes / 7), f"{merge.scanned_bytes * 7 / week_bytes:.1f}x"
        table.append([name, read, fall, str(found)])
        desk.figure(f"{key}.read", read)
        desk.figure(f"{key}.fall", fall)
        desk.figure(f"{key}.lost", f"{found.lost_events:,}", tolerance=0)

    judge("11-day window", "window_11", live_the_week(desk, window_days=11))
    daily_bytes = live_the_week(desk, window_days=3)
    judge("3-day window", "window_3", daily_bytes)
    for days in (14, 7 + adverts.LATE_DAYS):
        backfill_bytes = overwrite(desk, f"backfill {days}", [RUN_DAY], days)
        judge(f"and a {days}-day backfill", f"backfill_{days}", daily_bytes + backfill_bytes)

    say()
    print_table(
        ["overwriting (measured)", "read a day", "fall", "against the source"],
        table,
        text_columns=(0, 3),
    )


def live_the_week(desk: Desk, window_days: int) -> int:
    go_back_a_week(desk, desk.starter)
    return overwrite(desk, f"window {window_days}", WEEK, window_days)


def overwrite(desk: Desk, name: str, run_days: Sequence[date], window_days: int) -> int:
    """On each of these days, replace the last partitions. Returns the bytes that it all read."""
    with desk.starter.recording(name) as run:
        trino = Trino(desk.lab.settings, schema=desk.starter.schema, source="lab", tags=[run.tag])
        for day in run_days:
            window = f"event_date > DATE '{day - timedelta(days=window_days)}'"
            trino.run(f"DELETE FROM fct_events WHERE {window}")
            trino.run(sql_beside(__file__, "insert_window").format(day=day, window=window))
    return desk.starter.spent(name).scanned_bytes

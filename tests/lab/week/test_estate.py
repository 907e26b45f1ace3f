from datetime import timedelta
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from lakebill.errors import LakebillError
from lakebill.lab.week.books import WEEK
from lakebill.lab.week.conditions import require_viewers_served
from lakebill.lab.week.schedule import Schedule, ticks
from tests.lab.week.estates import lean_estate


def run_counts(estate):
    return {statement.name: len(runs) for statement, runs in estate.runs()}


def complaints(after):
    found = []
    desk = SimpleNamespace(require=lambda name, holds, detail: found.extend(detail.splitlines()))
    require_viewers_served(desk, lean_estate(), after)
    return found


@pytest.mark.parametrize(
    ("interval", "count"), [("1m", 10_080), ("15m", 672), ("1d", 7), ("1w", 1)]
)
def test_a_timer_fires_through_the_week_and_at_ten_on_monday_night(interval, count):
    fired = ticks(interval)

    assert len(fired) == count
    assert timedelta(hours=22) in fired
    assert timedelta() <= min(fired) <= max(fired) < WEEK


@pytest.mark.parametrize("interval", ["30s", "2w", "hourly", "0m"])
def test_an_interval_out_of_range_is_refused(interval):
    with pytest.raises(ValidationError, match="from 1m to 1w"):
        Schedule(syncs={"sales_lines": interval})


def test_a_sync_rebuilds_every_model_downstream_and_nothing_else():
    usual, hasty = run_counts(lean_estate()), run_counts(lean_estate(syncs={"web_events": "15m"}))

    assert {name: count for name, count in hasty.items() if count != usual[name]} == {
        "web_visits": 672,
        "weekly_funnel": 672,
    }


def test_sources_that_sync_together_rebuild_a_model_once():
    assert run_counts(lean_estate())["product_sales"] == 168


def test_a_tile_runs_for_its_viewers_and_for_its_timer():
    assert run_counts(lean_estate(refreshes={"conversion": "1h"}))["conversion"] == 60 * 7 + 168


def test_a_table_left_from_an_earlier_attempt_is_no_free_source():
    with pytest.raises(LakebillError, match="conversion reads old_copy, which nothing keeps"):
        run_counts(lean_estate(reads={"conversion": {"old_copy": 1}}))


def test_a_tile_is_as_old_as_the_slowest_step_behind_it():
    assert complaints(lean_estate()) == []
    assert complaints(lean_estate(derived={"empty_shelves": "2d"})) == [
        "stock_gaps needs stock_counts at most 1d old, and now waits longer."
    ]


def test_a_pasted_answer_is_not_fresh():
    assert complaints(lean_estate(reads={"conversion": {}})) == [
        "conversion needs web_events at most 1d old, and no longer reads it."
    ]

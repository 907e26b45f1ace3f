"""Windows, from real Iceberg tables in a folder."""

from datetime import date, datetime, timedelta
from types import SimpleNamespace
from unittest.mock import patch

import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog

from lakebill.advice.pruning.timelines import Timelines
from lakebill.advice.pruning.windows import window_of
from lakebill.estimate.tables import TableFiles
from lakebill.patching import NoSafePatchError

TODAY = date(2026, 10, 28)


class Lake:
    """As much of an estate as a window is made from."""

    def __init__(self, folder):
        self.catalog = SqlCatalog("lake", uri="sqlite://", warehouse=folder.as_uri())
        self.catalog.create_namespace("shop")
        self.writers = {}

    def load(self, name, *ages_in_days, by="happened"):
        """One commit, of rows that each happened and arrived so many days ago."""
        days = zip(
            *([TODAY - timedelta(age) for age in pair] for pair in ages_in_days), strict=True
        )
        rows = pa.table(dict(zip(("happened", "arrived"), days, strict=False)))
        table = self.catalog.create_table_if_not_exists(f"shop.{name}", rows.schema)
        if table.spec().is_unpartitioned():
            table.update_spec().add_identity(by).commit()
        table.append(rows)

    def table(self, name):
        table = self.catalog.load_table(f"shop.{name}")
        return TableFiles(table, table.current_snapshot())

    def shared(self, make):
        return make(self)

    def node_of(self, shape):
        return None

    def window(self, name, runs_per_month=30, on=TODAY):
        ran_at = datetime.fromisoformat(f"{on} 02:00")
        shape = SimpleNamespace(ran_at=ran_at, runs_per_month=runs_per_month)
        with patch("lakebill.advice.pruning.windows.utc_now", return_value=ran_at):
            return window_of(self, shape, Timelines(self).find(name, "happened"))


@pytest.fixture
def lake(tmp_path):
    lake = Lake(tmp_path)
    lake.load("facts", *([age] for age in range(1, 21)))
    return lake


def test_with_no_evidence_a_week_is_assumed_and_no_load_is_patched(lake):
    window = lake.window("facts")
    assert (window.margins["late rows"], window.lateness) == (7, None)
    with pytest.raises(NoSafePatchError, match="check the window"):
        window.require_lateness()


def test_it_takes_seven_commits_to_trust_a_window(lake):
    for _ in range(6):
        lake.load("facts", [0])
    with pytest.raises(NoSafePatchError, match="under 7 commits"):
        lake.window("facts").require_lateness()
    lake.load("facts", [0])
    lake.window("facts").require_lateness()


def test_a_source_that_always_lands_two_days_behind_stays_inside_its_window(lake):
    lake.load("facts", [0])
    window = lake.window("facts", on=TODAY + timedelta(2))
    assert window.condition("d") == "d >= current_date - interval '3' day"
    assert window.start < TODAY


@pytest.mark.parametrize(("runs_per_month", "days"), [(720, 6), (30, 6), (30 / 7, 12)])
def test_the_window_is_the_oldest_row_of_a_commit_and_the_time_between_runs(
    lake, runs_per_month, days
):
    lake.load("facts", [0], [5])
    lake.load("facts", [0], [2])
    assert lake.window("facts", runs_per_month).days == days


def test_a_source_that_is_later_than_any_commit_yet_widens_it(lake):
    lake.load("facts", [0], [1])
    lake.load("raw", *([age, age] for age in range(20)), [16, 12], by="arrived")
    lake.writers["facts"] = [SimpleNamespace(reads=["raw"])]
    window = lake.window("facts")
    assert window.days == 5
    assert "In raw, happened is at most 4 days before arrived" in window.evidence[0]


def test_a_row_from_the_future_does_not_move_the_clock(lake):
    lake.load("facts", [0], [-3000])
    assert lake.window("facts").condition("d").startswith("d >= current_date - ")


def test_a_table_that_has_stopped_is_not_windowed_by_the_calendar(lake):
    with pytest.raises(NoSafePatchError, match="newest rows of facts are from 2026-10-27"):
        lake.window("facts", on=date(2027, 1, 1)).require_clock()

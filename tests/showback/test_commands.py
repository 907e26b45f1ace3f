import json

import pytest
from typer.testing import CliRunner

from lakebill.cli import app
from lakebill.errors import LakebillError
from tests.estate import GB
from tests.ledger.full_disk import files_limited_to

DAY = 86_400
REPORTS = [
    ("top", "--by", "user"),
    ("top", "--by", "shape"),
    ("trace", "revenue", "--days", "7"),
    ("diff", "2026-09", "2026-10"),
]


@pytest.fixture
def run(estate, monkeypatch):
    mira = {"user_name": "mira@example.com", "requests": {"lake.marts.orders": 9}}
    estate.tile("revenue", "select 'secret'", gb=200, **mira)
    estate.tile("revenue", "select 'secret'", at=-8 * DAY, gb=100, **mira)
    estate.tile("by mira@example.com \x1b[2J", "select 'secret', a")
    estate.save()
    monkeypatch.setenv("LAKEBILL_LEDGER", str(estate.ledger.folder))
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.mark.parametrize("report", REPORTS)
def test_each_report_states_its_period_and_masks_by_default(run, report):
    for output in (run(*report), run(*report, "--json")):
        assert "2026-09-" in output
        assert not any(text in output for text in ("secret", "mira@", "\x1b"))
    unmasked = run(*report, "--unmask")
    assert "secret" in unmasked or "mira@example.com" in unmasked


@pytest.mark.parametrize("report", [*REPORTS, ("trace", "lake.marts.orders")])
def test_simulated_queries_are_not_called_measured(run, estate, report):
    assert "Quantities are measured." in run(*report)
    estate.query(tags=["tile=revenue", "simulated=true"], reads={"lake.marts.orders": 1})
    estate.save()
    assert "Quantities are simulated for 1 query." in run(*report)


def test_top_has_the_keys_that_scripts_rely_on(run):
    report = json.loads(run("top", "--by", "tile", "--json"))
    assert report["rows"][0]["name"] == "revenue"
    assert report["total"]["scanned_bytes"] == 301 * GB
    assert report["total"]["requests"] == {"GET": 18, "PUT": 0, "LIST": 0, "DELETE": 0}
    for figures in (report["total"], *report["rows"]):
        kinds = [type(figures[key]) for key in ("queries", "billed_bytes", "cpu_seconds", "cost")]
        assert kinds == [int, int, float, str]


@pytest.mark.parametrize(
    "arguments",
    [(), ("--days", "8"), ("2026-09-27", "2026-10-05"), ("..2026-10-01", "2026-10-01..")],
)
def test_diff_takes_periods_however_they_are_named(run, arguments):
    report = json.loads(run("diff", *arguments, "--json"))
    assert [report[side]["total"]["queries"] for side in ("before", "after")] == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("diff", "nightly"), "Name two runs or periods"),
        (("diff", "nightly", "weekly"), "has no run"),
        (("diff", "9999-12", "9999-12-31"), "has no run"),
        (("diff", "2026-13", "2026-10"), "is not a time"),
        (("top", "--days", "3", "--since", "2026-01-01"), "Give one"),
    ],
)
def test_bad_periods_are_explained(run, arguments, message):
    with pytest.raises(LakebillError, match=message):
        run(*arguments)


@pytest.mark.parametrize(("until", "queries"), [("0001-01-01", 0), ("9999-12-31", 3)])
def test_a_period_may_reach_either_end_of_the_calendar(run, until, queries):
    assert json.loads(run("top", "--until", until, "--json"))["total"]["queries"] == queries


def test_an_empty_ledger_says_how_to_fill_it(lakebill):
    done = lakebill("top", "--json")
    assert done.returncode == 2
    assert "lakebill import" in json.loads(done.stdout)["error"]


@pytest.mark.parametrize("size_bytes", [0, 2_000], ids=["in Python", "in DuckDB"])
def test_a_cache_that_fills_the_disk_is_named_and_the_next_report_is_right(run, size_bytes):
    message = "Cannot write to the cache in .*: File too large"
    with pytest.raises(LakebillError, match=message), files_limited_to(size_bytes):
        run("top")
    assert json.loads(run("top", "--json"))["total"]["scanned_bytes"] == 301 * GB

import gc
import resource
import shutil
import signal
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from lakebill.errors import LakebillError
from lakebill.ledger import Ledger, Selection
from lakebill.units import utc_now

NOON = datetime.fromisoformat("2026-10-04 12:00")
DAY = timedelta(days=1)


def fill(ledger):
    ledger.add(
        "queries",
        [
            {
                "source": "trino",
                "query_id": f"q{n}",
                "run_id": f"r{n}",
                "created_at": NOON + n * DAY,
            }
            for n in range(3)
        ],
    )
    return ledger


def ids(ledger, selection=None):
    rows = ledger.connect(selection).sql("SELECT query_id FROM queries ORDER BY 1").fetchall()
    return [query_id for (query_id,) in rows]


def test_reading_a_ledger_that_is_not_there_finds_nothing_and_makes_nothing(ledger):
    assert ids(ledger) == []
    assert not ledger.folder.exists()


@pytest.mark.parametrize("name", ["o'brien", "a[1]", "all*?", 'say "hi"', "source=x", "{a,b} %s é"])
def test_any_folder_name_works(tmp_path, name):
    Ledger(tmp_path / "all-else").add("queries", [{"query_id": "other", "created_at": NOON}])
    ledger = fill(Ledger(tmp_path / name))
    ledger.add("queries", [{"source": "trino", "query_id": "q0", "created_at": NOON, "pool": "p"}])
    assert ledger.connect().sql(
        "SELECT source, query_id, pool FROM queries ORDER BY 2"
    ).fetchall() == [
        ("trino", "q0", "p"),
        ("trino", "q1", None),
        ("trino", "q2", None),
    ]


def test_a_reader_keeps_todays_file_as_it_was_until_its_session_goes(ledger):
    ledger.add("queries", [{"query_id": "a", "created_at": utc_now()}])
    gc.collect()
    open_files = len(list(Path("/dev/fd").iterdir()))
    rows = ledger.connect().sql("SELECT query_id FROM queries")
    gc.collect()
    ledger.add("queries", [{"query_id": "b", "created_at": utc_now()}])
    assert (rows.fetchall(), ids(ledger)) == ([("a",)], ["a", "b"])
    del rows
    gc.collect()
    assert len(list(Path("/dev/fd").iterdir())) == open_files


def test_a_ledger_can_be_moved(ledger, tmp_path):
    moved = fill(ledger).folder.rename(tmp_path / "elsewhere")
    assert ids(Ledger(moved)) == ["q0", "q1", "q2"]


def test_a_selection_includes_its_start_and_not_its_end(ledger):
    assert ids(fill(ledger), Selection(NOON + DAY, NOON + 2 * DAY)) == ["q1"]


def test_a_run_is_chosen_by_its_id_or_as_the_latest_of_its_name(ledger):
    runs = [{"run_id": f"r{n}", "name": "it's", "started_at": NOON + n * DAY} for n in range(2)]
    fill(ledger).add("runs", runs)
    assert ids(ledger, Selection(run="r0")) == ["q0"]
    assert ids(ledger, Selection(run="it's")) == ["q1"]
    with pytest.raises(LakebillError, match="has no run 'nightly'"):
        ids(ledger, Selection(run="nightly"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("format", "2\n", "has format 2.*Upgrade lakebill"),
        ("format", "", "should hold a version number"),
        ("queries/2026-10-04.0.parquet", "PAR1 cut short", r"2026-10-04\.0\.parquet is damaged"),
        ("queries/2026-10-04.0 (conflict).parquet", "", "did not write.*conflict"),
    ],
)
def test_a_damaged_or_newer_ledger_is_refused_and_left_alone(ledger, name, content, message):
    (fill(ledger).folder / name).write_text(content)
    for use in (ids, fill):
        with pytest.raises(LakebillError, match=message):
            use(ledger)
    assert (ledger.folder / name).read_text() == content


def test_damage_inside_a_file_is_named_when_duckdb_meets_it(ledger):
    path = fill(ledger).files("queries")[1]
    path.write_bytes(b"PAR1" + bytes(200) + path.read_bytes()[204:])
    for use in (Ledger.verify, fill):
        with pytest.raises(LakebillError, match=f"{path.name} is damaged"):
            use(ledger)


def test_someone_elses_folder_is_refused_and_left_alone(tmp_path):
    (tmp_path / "thesis.txt").touch()
    for use in (ids, fill):
        with pytest.raises(LakebillError, match=r"not a ledger: it holds thesis\.txt"):
            use(Ledger(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_full_disk_is_explained_and_loses_nothing(ledger):
    def refuse_large_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    program = f"""
import datetime, pathlib
from lakebill.ledger import Ledger
rows = [dict(source="trino", query_id="new", created_at={NOON!r})]
Ledger(pathlib.Path({str(fill(ledger).folder)!r})).add("queries", rows)"""
    failed = subprocess.run(
        [sys.executable, "-Bc", program],
        preexec_fn=refuse_large_files,
        capture_output=True,
        text=True,
    )
    assert "LakebillError: Cannot write to the ledger" in failed.stderr
    assert ids(ledger) == ["q0", "q1", "q2"]


def test_a_killed_writers_drafts_are_not_read_and_are_cleared_away(ledger):
    shutil.copytree(fill(ledger).folder / "queries", ledger.folder / ".work/days/day=2026-10-04")
    assert ids(ledger) == ids(fill(ledger)) == ["q0", "q1", "q2"]
    assert not (ledger.folder / ".work").exists()


def test_git_does_not_pick_up_a_ledger_in_a_users_repository(ledger, tmp_path):
    ledger.add("queries", [{"source": "trino", "query_id": "q", "created_at": NOON}])

    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)

    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == b""


@pytest.mark.parametrize(("own", "expected"), [(None, "*\n"), (".env\n", ".env\n")])
def test_a_new_ledger_is_ignored_by_git_unless_its_folder_has_rules(ledger, own, expected):
    ledger.folder.mkdir()
    if own:
        (ledger.folder / ".gitignore").write_text(own)
    with ledger.writing():
        assert (ledger.folder / ".gitignore").read_text() == expected

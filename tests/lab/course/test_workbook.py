import json
from pathlib import Path

import pytest

from lakebill.lab.course.chapter import find_chapter, read_files
from lakebill.lab.course.workbook import Workbook
from lakebill.lab.states import OPTIMISED
from tests.lab.course.taking import lakebill as in_process

TILE = Path("sql/tiles/uk_store_week.sql")


@pytest.fixture
def workbook(project_copy, monkeypatch):
    monkeypatch.setenv("LAKEBILL_LAB__WORK_DIR", "work")
    started = Workbook(find_chapter(1), Path("work"))
    started.start()
    return started


@pytest.mark.parametrize("replace", [Workbook.start, Workbook.solve])
def test_every_attempt_is_kept_whole(workbook, replace):
    attempts = {}
    for number in range(2):
        (workbook.folder / TILE).write_bytes(b"\xef\xbb\xbfselect %d\r\n" % number)
        (workbook.folder / "models/mine.sql").write_text("select 1")
        (workbook.folder / ".notes").write_text("try date_key")
        attempt = read_files(workbook.folder)
        attempts[replace(workbook)] = attempt

    assert len(attempts) == 2
    assert {kept: read_files(kept) for kept in attempts} == attempts
    assert not (workbook.folder / "models/mine.sql").exists()


def test_untouched_files_are_no_attempt(workbook):
    (workbook.folder / "target").mkdir()
    (workbook.folder / "target/manifest.json").write_text("{}")

    assert [workbook.solve(), workbook.solve(), workbook.start()] == [None] * 3
    assert b"TODO" in (workbook.folder / TILE).read_bytes()


def test_the_first_chapters_solutions_are_the_fixes_that_the_lab_applies(project_copy):
    solutions = {}
    for number in (1, 2, 3, 4):
        solutions |= find_chapter(number).solution()
    fixes = {path: one for path, one in OPTIMISED.files().items() if one.parts[0] == "chapters"}

    assert solutions == {path: origin.read_bytes() for path, origin in fixes.items()}


def test_a_chapter_is_prepared_again_only_when_its_baseline_can_change(project_copy):
    chapter = find_chapter(2)
    digest = chapter.preparation_digest()

    for name in ("README.md", "check.py", TILE):
        (chapter.folder / name).write_text("edited")
    assert chapter.preparation_digest() == digest
    (find_chapter(1).folder / TILE).write_text("edited")
    assert chapter.preparation_digest() != digest


def test_hints_come_one_at_a_time(workbook):
    hints = workbook.chapter.manifest.hints
    shown = [json.loads(in_process("hint", 1, "--json").stdout) for _ in range(len(hints) + 1)]

    assert [one["hints"] for one in shown] == [hints[:1], hints[:2], hints, hints]
    assert "lakebill solve 1" in in_process("hint", 1).stdout


def test_the_list_shows_progress_and_what_is_next(workbook):
    with workbook.noting() as progress:
        progress.state = "passed"

    listed = json.loads(in_process("chapters", "--json").stdout)["chapters"]
    assert [one["state"] for one in listed[:2]] == ["passed", "not started"]
    assert in_process("chapters").stdout.endswith("`lakebill start 2`.\n")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [(("start", 99), "lakebill chapters"), (("check", 2), "lakebill start 2")],
)
def test_a_mistaken_command_names_the_right_one(project_copy, lakebill, arguments, remedy):
    done = lakebill(*arguments, cwd=project_copy)

    assert (done.returncode, remedy in done.stderr) == (2, True)


def test_outside_a_lab_the_error_says_how_to_make_one(lakebill):
    assert "lakebill init" in lakebill("chapters").stderr

"""The tests take the course. `-k chapter_08` selects one chapter."""

import re
import shlex
from contextlib import chdir

import pytest

from lakebill.lab.course import figures
from lakebill.lab.course.chapter import all_chapters
from lakebill.lab.course.workbook import Workbook
from tests.lab.course import taking
from tests.lab.runner import ROOT

WORKSHOP_PAGE = ROOT / "docs/workshop.md"
with chdir(ROOT):
    CHAPTERS = all_chapters()
CORE = [chapter for chapter in CHAPTERS if chapter.manifest.core]


def each(some_chapters):
    return pytest.mark.parametrize("chapter", some_chapters, ids=lambda one: f"chapter_{one.label}")


@each(CHAPTERS)
def test_a_chapter_has_all_that_an_attendee_needs(chapter, monkeypatch):
    monkeypatch.chdir(ROOT)
    starter, solution = chapter.starter(), chapter.solution()
    text, commands = chapter.text_path.read_text(), taking.printed_commands(chapter)

    assert text.startswith(f"# {chapter.number}. {chapter.manifest.title}\n")
    assert "**?**" not in text
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (chapter.folder / link).exists()] == []
    assert f"[{chapter.manifest.title}](../{chapter.text_path})" in WORKSHOP_PAGE.read_text()
    for command in ("start", "step", "check"):
        assert any(line.startswith(f"lakebill {command} {chapter.number}") for line in commands)
    assert [path for path in chapter.manifest.edit if b"TODO" not in starter[path]] == []
    assert [path for path, content in (starter | solution).items() if b"TODO" in content] == []
    assert (taking.ANSWERS / chapter.label / "wrong" / taking.FAILS).read_text().strip()


def test_the_core_path_fits_in_five_hours():
    assert 0 < sum(chapter.manifest.minutes for chapter in CORE) <= 300


@pytest.mark.stack
@each(CORE)
def test_only_a_right_and_cheaper_answer_passes(chapter, small_lab):
    assert taking.lakebill("start", chapter.number).exit_code == 0

    taking.starter_fails_and_solution_passes(chapter)
    taking.judge(Workbook(chapter, small_lab), taking.ANSWERS / chapter.label / "wrong")


@pytest.mark.accept
@each(CHAPTERS)
def test_a_chapter_goes_as_its_text_says(chapter, default_lab):
    workbook = Workbook(chapter, default_lab)

    for command in taking.printed_commands(chapter):
        if shlex.split(command, comments=True) == ["lakebill", "check", str(chapter.number)]:
            if workbook.progress().state != "passed":
                taking.starter_fails_and_solution_passes(chapter)
        else:
            taking.run_printed(command, default_lab)
    stale = figures.stale(chapter.text_path.read_text(), workbook.progress().figures)
    for answer in taking.answers(chapter):
        taking.judge(workbook, answer)

    assert stale == [], f"`python -m benchmarks.course --write {chapter.number}` rewrites them"

"""The attendee's loop: `chapters`, `start`, `step`, `check`, `hint` and `solve`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

import typer

from lakebill.cli.options import AsJson
from lakebill.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from lakebill.lab.course.workbook import Workbook

commands = typer.Typer()

Number = Annotated[int, typer.Argument(metavar="N", help="The chapter's number.")]


@commands.command()
def chapters(as_json: AsJson = False) -> None:
    """List the workshop's chapters, and how far you are with each.

    Example: lakebill chapters
    """
    workbooks = _workbooks()
    listed = [(one.chapter, one.progress().state) for one in workbooks]
    if as_json:
        rows = [
            {"number": chapter.number, "state": state, "text": chapter.text_path}
            | chapter.manifest.model_dump(include={"title", "minutes", "core"})
            for chapter, state in listed
        ]
        print_json({"chapters": rows})
        return
    print_table(
        ["", "chapter", "path", "minutes", "you"],
        (
            [
                str(chapter.number),
                chapter.manifest.title,
                "core" if chapter.manifest.core else "elective",
                str(chapter.manifest.minutes),
                state,
            ]
            for chapter, state in listed
        ),
        text_columns=(1, 2, 4),
    )
    say(f"\n{_what_next(workbooks)}")


@commands.command()
def start(
    number: Number,
    seed: Annotated[
        int | None, typer.Option(min=0, help="For a chapter that draws its faults at random.")
    ] = None,
) -> None:
    """Start a chapter, or start it again. No earlier chapter is needed.

    Copies its files to work/, and makes its tables. An earlier attempt is kept in work/attempts/.

    Example: lakebill start 1
    """
    from lakebill.lab.bench import open_lab
    from lakebill.lab.course import sitting

    workbook = _workbook(number)
    with open_lab() as lab:
        kept = sitting.start(lab, workbook, seed)
    manifest = workbook.chapter.manifest
    _say_kept(kept)
    say(f"Chapter {number}. {manifest.title} ({manifest.minutes} minutes)\n")
    say(f"  Read   {workbook.chapter.text_path}")
    say(f"  Run    lakebill step {number}")
    for path in manifest.edit or [Path()]:
        say(f"  Edit   {workbook.folder / path}")
    say(f"  Check  lakebill check {number}")


@commands.command()
def step(number: Number, as_json: AsJson = False) -> None:
    """Run a chapter's step script, which measures the waste in its files as they start.

    Example: lakebill step 1
    """
    from lakebill.lab.bench import open_lab
    from lakebill.lab.course import sitting

    workbook = _workbook(number)
    with open_lab() as lab, redirect_stdout(sys.stderr if as_json else sys.stdout):
        figures = sitting.step(lab, workbook)
    if as_json:
        print_json({"chapter": number, "figures": figures})


@commands.command()
def check(number: Number, as_json: AsJson = False) -> None:
    """Check your work on a chapter: the same answer, for less. Exits 1 if it does not pass yet.

    Example: lakebill check 1
    """
    from lakebill.lab.bench import open_lab
    from lakebill.lab.course import sitting
    from lakebill.lab.course.verdict import print_verdict

    workbook = _workbook(number)
    workbook.require_started()
    with open_lab() as lab, redirect_stdout(sys.stderr if as_json else sys.stdout):
        verdict = sitting.check(lab, workbook)
    if as_json:
        print_json({"chapter": number, "passed": verdict.passed} | vars(verdict))
    else:
        print_verdict(verdict)
        if verdict.passed:
            say(f"\nChapter {number} passes. {_what_next(_workbooks(), after=number)}")
        else:
            say(f"\nNot yet. `lakebill hint {number}` helps; `lakebill solve {number}` shows ours.")
    raise typer.Exit(0 if verdict.passed else 1)


@commands.command()
def hint(number: Number, as_json: AsJson = False) -> None:
    """Show one more of a chapter's hints.

    Example: lakebill hint 1
    """
    workbook = _workbook(number)
    hints, in_all = workbook.next_hints(), len(workbook.chapter.manifest.hints)
    if as_json:
        print_json({"chapter": number, "hints": hints, "left": in_all - len(hints)})
        return
    for position, text in enumerate(hints, 1):
        say(fill(f"{position}/{in_all}  {text}", width=100, subsequent_indent="     "))
    if len(hints) == in_all:
        say(f"\nThat is every hint. `lakebill solve {number}` applies our solution.")


@commands.command()
def solve(number: Number) -> None:
    """Apply our solution to a chapter. Your attempt is kept in work/attempts/.

    Example: lakebill solve 1
    """
    workbook = _workbook(number)
    _say_kept(workbook.solve())
    say(f"Our solution is in {workbook.folder}. Read it, then run `lakebill check {number}`.")
    for path in sorted(workbook.chapter.solution().keys() - workbook.chapter.manifest.given):
        say(f"  {path}")


def _workbook(number: int) -> "Workbook":
    from lakebill.lab.course.chapter import find_chapter
    from lakebill.lab.course.workbook import Workbook
    from lakebill.settings import load_settings

    return Workbook(find_chapter(number), load_settings().work_dir)


def _workbooks() -> list["Workbook"]:
    from lakebill.lab.course.chapter import all_chapters
    from lakebill.lab.course.workbook import Workbook
    from lakebill.settings import load_settings

    work_dir = load_settings().work_dir
    return [Workbook(chapter, work_dir) for chapter in all_chapters()]


def _what_next(workbooks: list["Workbook"], after: int = 0) -> str:
    """The next core chapter still to pass, then any that was skipped, then the electives."""
    left = [workbook for workbook in workbooks if workbook.progress().state != "passed"]
    if not left:
        return "That is the whole course."
    due = min(left, key=lambda one: (not one.chapter.manifest.core, one.chapter.number < after))
    command = "check" if due.progress().state == "started" else "start"
    return f"Next: {due.chapter.manifest.title}, with `lakebill {command} {due.chapter.number}`."


def _say_kept(kept: Path | None) -> None:
    if kept:
        say(f"Your attempt is kept in {kept}.")

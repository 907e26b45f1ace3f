"""Running a chapter's programs on the lab."""

from pathlib import Path

from lakebill import stack
from lakebill.errors import LakebillError
from lakebill.lab.bench import Lab
from lakebill.lab.course import schemas
from lakebill.lab.course.desk import Desk
from lakebill.lab.course.verdict import Verdict
from lakebill.lab.course.workbook import Workbook
from lakebill.terminal import progress

RUNS = "your files run"


def prepare(lab: Lab, workbook: Workbook) -> None:
    """Make the chapter's tables and measure its starter, unless that is done."""
    chapter, desk = workbook.chapter, Desk(lab, workbook)

    def make() -> None:
        if main := chapter.program("prepare"):
            progress(f"Preparing chapter {chapter.number}, once for this lab")
            main(desk)

    own = [desk.schema, desk.starter.schema, desk.attempt.schema]
    schemas.once(lab, own, chapter.preparation_digest(), make)


def start(lab: Lab, workbook: Workbook, seed: int | None) -> Path | None:
    """Returns where the attempt that this replaced is kept, if there was one."""
    prepare(lab, workbook)
    kept = workbook.start()
    if begin := workbook.chapter.program("begin"):
        begin(Desk(lab, workbook, seed))
    return kept


def step(lab: Lab, workbook: Workbook) -> dict[str, str]:
    """Show the waste. Returns the figures."""
    desk = _sit_down(lab, workbook)
    _run(desk, workbook, "step")
    with workbook.noting() as noted:
        noted.figures |= desk.figures
    return {name: figure.text for name, figure in desk.figures.items()}


def check(lab: Lab, workbook: Workbook) -> Verdict:
    desk = _sit_down(lab, workbook)
    try:
        _run(desk, workbook, "check")
    except LakebillError as error:
        if (status := stack.status(lab.settings)) and status.problems:
            raise  # a dead server is not the attendee's doing
        desk.require(RUNS, False, str(error))
    with workbook.noting() as noted:
        noted.state = "passed" if desk.verdict.passed else "started"
        if desk.verdict.passed:
            noted.figures |= desk.figures
    return desk.verdict


def _sit_down(lab: Lab, workbook: Workbook) -> Desk:
    prepare(lab, workbook)
    return Desk(lab, workbook)


def _run(desk: Desk, workbook: Workbook, name: str) -> None:
    main = workbook.chapter.program(name)
    if main is None:
        raise LakebillError(f"{workbook.chapter.folder} has no {name}.py. Put it back.")
    main(desk)

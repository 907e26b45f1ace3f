"""The workshop.

Each chapter's `start`, `step` and `check`, in order, on one new lab of the default size. The check
is that of our solution, since one that fails may stop early. The targets are 180 s for a step and
60 s for a check.
"""

import argparse

from benchmarks.labs import running_lab
from benchmarks.sheet import sheet
from benchmarks.timing import time_lakebill
from lakebill.lab.course.chapter import all_chapters, find_chapter
from lakebill.lab.course.figures import rewrite
from lakebill.lab.course.workbook import Workbook
from lakebill.terminal import progress

TARGET_SECONDS = {"step": 180, "check": 60}


def take(workbook, write):
    chapter = workbook.chapter
    seconds = {
        command: time_lakebill(command, chapter.number).seconds
        for command in ("start", "step", "solve", "check")
    }
    if write:
        text = rewrite(chapter.text_path.read_text(), workbook.progress().figures)
        chapter.text_path.write_text(text)
    progress(f"Took chapter {chapter.number} in {sum(seconds.values()):.0f} s")
    return seconds


def main(figures, settings, chapters, write):
    rows = []
    for chapter in chapters:
        seconds = take(Workbook(chapter, settings.work_dir), write)
        held = (
            figures.held(seconds[command] <= target, f"{seconds[command]:.0f}")
            for command, target in TARGET_SECONDS.items()
        )
        rows.append([chapter.number, f"{seconds['start']:.0f}", *held])
    figures.table(["Chapter", "`start`, s", "`step`, s", "`check`, s"], rows)
    if len(chapters) < len(all_chapters()):
        figures.say("This run took only these chapters.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("numbers", nargs="*", type=int, metavar="N", help="only these chapters")
    parser.add_argument("--write", action="store_true", help="rewrite the figures in their texts")
    options = parser.parse_args()
    chosen = [*map(find_chapter, options.numbers)] or all_chapters()
    with sheet(__doc__) as figures, running_lab() as (settings, _):
        main(figures, settings, chosen, options.write)

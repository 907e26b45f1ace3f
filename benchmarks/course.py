"""Every chapter's `start`, `step` and passing `check`, timed on a new lab of the default size.

`python -m benchmarks.course 3 8` takes only those chapters. With `--write`, the same pass rewrites
the figures in their texts. The servers must be downloaded already (`make up` once).
"""

import argparse
import os
import sys
import tempfile

from benchmarks.timing import time_lakebill
from lakebill import stack
from lakebill.lab.course import figures
from lakebill.lab.course.chapter import all_chapters, find_chapter
from lakebill.lab.course.workbook import Workbook
from lakebill.settings import load_settings
from lakebill.terminal import print_table, progress
from lakebill.units import format_bytes

TARGET_SECONDS = {"step": 180, "check": 60}


def take(workbook, write):
    """The solution's check is timed, since one that fails may stop early."""
    chapter = workbook.chapter
    seconds = {
        command: time_lakebill(command, chapter.number).seconds
        for command in ("start", "step", "solve", "check")
    }
    if write:
        text = figures.rewrite(chapter.text_path.read_text(), workbook.progress().figures)
        chapter.text_path.write_text(text)
    progress(f"Took chapter {chapter.number} in {sum(seconds.values()):.0f} s")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*", type=int, metavar="N")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    chosen = [*map(find_chapter, arguments.numbers)] or all_chapters()

    for name in [name for name in os.environ if name.startswith("LAKEBILL_LAB__")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {
            "LAKEBILL_STATE_DIR": f"{folder}/state",
            "LAKEBILL_LAB__WORK_DIR": f"{folder}/work",
            "LAKEBILL_STACK__FIRST_PORT": "18380",
        }
        settings = load_settings()
        try:
            stack.up(settings)
            timings = {
                chapter.number: take(Workbook(chapter, settings.work_dir), arguments.write)
                for chapter in chosen
            }
            disk_bytes = stack.disk_bytes(settings)
        finally:
            stack.reset(settings)

    commands = ("start", *TARGET_SECONDS)
    print_table(
        ["chapter", *(f"{command} s" for command in commands)],
        (
            [str(number), *(f"{seconds[command]:.0f}" for command in commands)]
            for number, seconds in timings.items()
        ),
    )
    print(f"\nthe store's disk at the end: {format_bytes(disk_bytes)}")
    slowest = {command: max(one[command] for one in timings.values()) for command in TARGET_SECONDS}
    for command, seconds in slowest.items():
        print(f"slowest {command}: {seconds:.0f} s (target {TARGET_SECONDS[command]} s)")
    sys.exit(any(slowest[command] > target for command, target in TARGET_SECONDS.items()))


if __name__ == "__main__":
    main()

"""Taking a chapter as an attendee does, but in this process: each new one would import dbt."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from lakebill.cli import app
from lakebill.lab.course.chapter import read_files, write_files
from lakebill.lab.course.sitting import RUNS

ANSWERS = Path(__file__).parent / "answers"
FAILS = Path("fails.txt")


def lakebill(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def failing(chapter):
    """Check a chapter. Returns what is wrong, by the name of its condition."""
    done = lakebill("check", chapter.number, "--json")
    verdict = json.loads(done.stdout)
    assert done.exit_code == (0 if verdict["passed"] else 1)
    if verdict["passed"]:
        scenarios = {bill["scenario"] for bill in verdict["bills"]}
        assert scenarios >= {"before", "after"}
        assert all(Path(bill["focus_file"]).stat().st_size for bill in verdict["bills"])
    return {one["name"]: one["detail"] for one in verdict["conditions"] if not one["holds"]}


def starter_fails_and_solution_passes(chapter):
    wrong = failing(chapter)
    assert wrong, "the starter passes"
    assert RUNS not in wrong, wrong[RUNS]
    assert lakebill("solve", chapter.number).exit_code == 0
    assert failing(chapter) == {}


def answers(chapter):
    return sorted(path.parent for path in ANSWERS.glob(f"{chapter.label}/*/{FAILS}"))


def judge(workbook, answer):
    """Lay an answer over our solution. It must fail the conditions that it names, and no other."""
    files = read_files(answer)
    expected = files.pop(FAILS).decode().splitlines()
    workbook.solve()
    write_files(workbook.folder, read_files(workbook.folder) | files)
    wrong = failing(workbook.chapter)
    assert set(wrong) == set(expected), f"{answer.name}: {wrong}"


def printed_commands(chapter):
    blocks = re.findall(r"^```sh\n(.*?)^```", chapter.text_path.read_text(), re.M | re.S)
    return [line for block in blocks for line in block.splitlines() if line.strip()]


def run_printed(command, work_dir):
    command = re.sub(r"(?<![\w/])work/", f"{work_dir}/", command)
    program, *arguments = shlex.split(command, comments=True)
    if program == "lakebill" and not {"|", ">", "&&"} & set(arguments):
        done = lakebill(*arguments)
        exit_code, output = done.exit_code, done.output
    else:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        variables = os.environ | {"PATH": path}
        done = subprocess.run(command, shell=True, env=variables, capture_output=True, text=True)
        exit_code, output = done.returncode, done.stdout + done.stderr
    print(f"$ {command}\n{output}")
    assert exit_code == (1 if command.endswith("# exits 1") else 0), command

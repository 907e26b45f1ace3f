"""Timing a whole process, start-up included."""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

MAXRSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    output: str


def apart(function, *arguments):
    """Make a large input in another process: a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def time_python(
    *arguments: object,
    cwd: Path | None = None,
    python: object = sys.executable,
    exit_code: int = 0,
    **environment: object,
) -> Timing:
    command = list(map(str, (python, *arguments)))
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=cwd, env=variables, stdout=subprocess.PIPE, text=True
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if os.waitstatus_to_exitcode(status) != exit_code:
        sys.exit(f"{' '.join(command[1:4])} failed.")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Timing(seconds, cpu_seconds, usage.ru_maxrss * MAXRSS_UNIT_BYTES, output)


def time_lakebill(*arguments: object, cwd: Path | None = None, **environment: object) -> Timing:
    return time_python("-m", "lakebill", *arguments, cwd=cwd, **environment)

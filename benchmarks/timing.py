"""Timing a whole process, start-up included."""

import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

MAXRSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024
# A child's peak memory starts from its parent's, so the parent is this small process.
STOPWATCH = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{os.waitstatus_to_exitcode(status)}", time.perf_counter() - started,
    usage.ru_utime + usage.ru_stime, usage.ru_maxrss)"""


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    output: str


def apart(function, *arguments):
    """Make a large input in another process, whose memory is free again for the timings."""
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
    done = subprocess.run(
        [sys.executable, "-S", "-c", STOPWATCH, *command],
        cwd=cwd,
        env=variables,
        stdout=subprocess.PIPE,
        text=True,
    )
    output, _, readings = done.stdout.rstrip().rpartition("\n")
    code, seconds, cpu_seconds, peak = map(float, readings.split())
    if code != exit_code:
        sys.exit(f"{' '.join(command[1:4])} failed.")
    return Timing(seconds, cpu_seconds, int(peak) * MAXRSS_UNIT_BYTES, output.rstrip())


def time_lakebill(*arguments: object, cwd: Path | None = None, **environment: object) -> Timing:
    return time_python("-m", "lakebill", *arguments, cwd=cwd, **environment)

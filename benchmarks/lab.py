"""The whole lab.

`lakebill lab` from empty at the default size, on whichever runtime `up` chooses, with the servers
downloaded already. The targets are 360 s, and 6 GiB for the servers, sampled every 3 s.
"""

import time
from concurrent.futures import ThreadPoolExecutor, wait

from benchmarks.labs import lab_folder
from benchmarks.sheet import sheet
from benchmarks.timing import time_lakebill
from lakebill import stack
from lakebill.settings import load_settings
from lakebill.units import GIB, format_bytes

TARGET_SECONDS, TARGET_MEMORY_BYTES = 360, 6 * GIB
SAMPLE_SECONDS = 3


def main(figures):
    settings, peak_bytes, started = load_settings(), 0, time.monotonic()
    start = time_lakebill("up")
    with ThreadPoolExecutor(1) as pool:
        lab = pool.submit(time_lakebill, "lab")
        while wait([lab], SAMPLE_SECONDS).not_done:
            peak_bytes = max(peak_bytes, stack.memory_bytes(settings))
    seconds = time.monotonic() - started
    figures.table(
        ["Runtime", "First start, s", "In all, s", "Servers' peak", "lakebill's peak"],
        [
            [
                stack.status(settings).runtime,
                f"{start.seconds:.0f}",
                figures.held(seconds <= TARGET_SECONDS, f"{seconds:.0f}"),
                figures.held(0 < peak_bytes <= TARGET_MEMORY_BYTES, format_bytes(peak_bytes)),
                format_bytes(lab.result().peak_bytes),
            ]
        ],
    )


if __name__ == "__main__":
    with sheet(__doc__) as figures, lab_folder():
        main(figures)

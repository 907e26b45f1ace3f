"""One benchmark's figures, printed as its section of docs/benchmarks.md."""

import os
import sys
from contextlib import contextmanager, redirect_stdout

from lakebill.units import format_bytes, utc_now


class Sheet:
    def __init__(self, out):
        self._out, self.all_met = out, True

    def say(self, paragraph):
        print(paragraph, end="\n\n", file=self._out, flush=True)

    def table(self, headers, rows):
        """The first column is a name, and the rest are figures."""
        rule = ["---", *["--:"] * (len(headers) - 1)]
        self.say("\n".join(f"| {' | '.join(map(str, row))} |" for row in (headers, rule, *rows)))

    def by_size(self, commands, timings):
        """`timings` has, for each size from the smallest, one for each command."""
        self.table(
            ["Command", *(f"{size}, s" for size in timings), "Peak memory"],
            (
                [name, *(f"{run.seconds:.1f}" for run in runs), format_bytes(runs[-1].peak_bytes)]
                for name, *runs in zip(commands, *timings.values(), strict=True)
            ),
        )

    def held(self, is_met, figure):
        """The figure, marked if it misses its target."""
        self.all_met &= bool(is_met)
        return figure if is_met else f"**{figure}, missed**"


@contextmanager
def sheet(docstring):
    """A benchmark's docstring is its title and its method. A missed target is exit code 1."""
    title, _, method = docstring.partition("\n")
    figures = Sheet(sys.stdout)
    figures.say(f"## {title.rstrip('.')}\n\n{method.strip()}")
    with redirect_stdout(sys.stderr):
        yield figures
    figures.say(f"Run on {utc_now():%F}, on {os.cpu_count()} cores.")
    sys.exit(0 if figures.all_met else 1)

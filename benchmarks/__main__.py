"""Run the benchmarks that are named, or all of them, and rewrite their sections of the manual."""

import re
import subprocess
import sys
from pathlib import Path

PAGE = Path("docs/benchmarks.md")
SECTION = re.compile(r"^<!-- (\w+) -->\n.*?(?=^<!-- |\Z)", re.DOTALL | re.MULTILINE)


def run(name):
    """Whether it met its targets. Each has a process of its own, since it sets variables."""
    print(f"== {name}", file=sys.stderr, flush=True)
    done = subprocess.run(
        [sys.executable, "-m", f"benchmarks.{name}"], stdout=subprocess.PIPE, text=True
    )
    print(done.stdout, flush=True)
    if "\nRun on " in done.stdout:  # or it broke off, and the last whole figures stay
        section = f"<!-- {name} -->\n{done.stdout}"
        page = SECTION.sub(lambda old: section if old[1] == name else old[0], PAGE.read_text())
        PAGE.write_text(page.rstrip() + "\n")
    return done.returncode == 0


def main():
    known = SECTION.findall(PAGE.read_text())
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"There is no benchmark {min(unknown)}. There are {', '.join(known)}.")
    if failed := [name for name in sys.argv[1:] or known if not run(name)]:
        sys.exit(f"Missed a target, or broke off: {', '.join(failed)}.")


if __name__ == "__main__":
    main()

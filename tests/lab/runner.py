"""Running the real command on a lab, and reading back what it measured."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from lakebill import showback
from lakebill.ledger import Ledger
from lakebill.settings import load_settings

ROOT = Path(__file__).parents[2]


@dataclass
class LabRunner:
    variables: dict

    def __call__(self, *arguments, cwd=ROOT):
        process = self.start(*arguments, cwd=cwd)
        output = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, *output)

    def start(self, *arguments, cwd=ROOT):
        return subprocess.Popen(
            [sys.executable, "-m", "lakebill", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def json(self, *arguments):
        done = self(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    @property
    def settings(self):
        with patch.dict(os.environ, self.variables):
            return load_settings()

    @property
    def ledger(self):
        return Ledger(Path(self.variables["LAKEBILL_STATE_DIR"], "ledger"))

    def scanned_bytes(self):
        """Of the latest run of each name, by run and node."""
        names = self.ledger.connect().sql("SELECT DISTINCT name FROM runs").fetchall()
        return {
            (name, spender.kind, spender.name): spender.scanned_bytes
            for (name,) in names
            if name.startswith(("start/", "pruned/", "optimised/"))
            for spender in showback.spenders(self.ledger, self.ledger.run_id(name))
        }


@contextmanager
def new_lab(folder, *, days=135, sales_lines_per_day=12_000):
    """A lab of its own, wiped afterwards."""
    lab = LabRunner(
        {
            "LAKEBILL_STATE_DIR": str(folder / "state"),
            "LAKEBILL_LAB__WORK_DIR": str(folder / "work"),
            "LAKEBILL_STACK__FIRST_PORT": "18380",
            "LAKEBILL_LAB__DAYS": str(days),
            "LAKEBILL_LAB__SALES_LINES_PER_DAY": str(sales_lines_per_day),
        }
    )
    try:
        yield lab
    finally:
        lab("reset", "--yes")

import os
import signal
import subprocess
import sys

import pytest
from hypothesis import settings as hypothesis_settings

from lakebill.ledger import Ledger
from lakebill.settings import load_settings

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts by ignoring it
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path / "ledger")


@pytest.fixture
def lakebill(tmp_path, ledger):
    """Run the real command in an empty folder, on the `ledger` fixture's ledger."""

    def run(*arguments, cwd=tmp_path, env=None):
        clean = {name: value for name, value in os.environ.items() if "LAKEBILL" not in name}
        return subprocess.run(
            [sys.executable, "-m", "lakebill", *map(str, arguments)],
            cwd=cwd,
            env=clean | {"LAKEBILL_LEDGER": str(ledger.folder)} | (env or {}),
            capture_output=True,
            text=True,
        )

    return run


@pytest.fixture(scope="session")
def running_stack():
    """The settings of the lab that LAKEBILL_STATE_DIR names, with its servers up."""
    from lakebill import stack

    stack.up(load_settings())
    return load_settings()

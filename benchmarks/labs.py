"""The servers that a benchmark runs on. Its commands find them through the environment."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from lakebill import stack
from lakebill.settings import load_settings


@contextmanager
def lab_folder():
    """A folder for a new lab of the default size, which is wiped afterwards."""
    for name in [name for name in os.environ if name.startswith("LAKEBILL_LAB__")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {
            "AWS_EC2_METADATA_DISABLED": "true",
            "LAKEBILL_STATE_DIR": f"{folder}/state",
            "LAKEBILL_LAB__WORK_DIR": f"{folder}/work",
            "LAKEBILL_STACK__FIRST_PORT": "18380",
        }
        try:
            yield Path(folder)
        finally:
            stack.reset(load_settings())


@contextmanager
def running_lab():
    """Its settings and its folder, with its servers up."""
    with lab_folder() as folder:
        stack.up(load_settings())
        yield load_settings(), folder

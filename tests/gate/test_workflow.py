import subprocess
import sys
from pathlib import Path

WORKFLOWS = sorted(Path(__file__).parents[2].glob(".github/workflows/*.yml"))


def test_the_workflows_follow_githubs_schema():
    check = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "github-workflows"]

    done = subprocess.run([*check, *WORKFLOWS], capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr

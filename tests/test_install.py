"""lakebill as a stranger gets it: from a wheel or a git URL, in a folder with no checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.history.samples import execution, json_lines

ROOT = Path(__file__).parents[1]


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], cwd=ROOT, check=True)


def install(requirement, folder):
    """A function that runs the installed command, with none of this checkout's settings."""
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder, "--constraint", "requirements.lock", requirement)
    clean = {name: value for name, value in os.environ.items() if "LAKEBILL" not in name}

    def run(*arguments, cwd, **variables):
        command = [folder / "bin/lakebill", *arguments]
        return subprocess.run(
            command, cwd=cwd, env=clean | variables, capture_output=True, text=True
        )

    return run


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--wheel", "--out-dir", folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def without_extras(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run = install(wheel, folder)
    assert not list(folder.glob("lib/*/site-packages/dbt"))
    return lambda *arguments, cwd: run(*arguments, cwd=cwd, PATH="")  # so no java or docker


@pytest.mark.install
def test_history_is_priced_and_reported_without_the_labs_extras(without_extras, tmp_path):
    terabyte = {"DataScannedInBytes": 2**40, "TotalExecutionTimeInMillis": 1500}
    (tmp_path / "athena.json").write_text(json_lines([execution("a", Statistics=terabyte)]))

    def answer(*arguments):
        done = without_extras(*arguments, "--json", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert answer("import", "athena.json")["imported"] == 1
    assert answer("top")["total"]["scanned_bytes"] == 2**40
    assert 5 <= float(answer("price")["total"]) < 6
    assert "findings" in answer("advise")
    assert without_extras("report", "--out", "bill.html", cwd=tmp_path).returncode == 0
    assert 'id="drill"' in (tmp_path / "bill.html").read_text()


@pytest.mark.install
def test_the_wheel_writes_a_whole_lab_and_names_the_extra_that_runs_it(without_extras, tmp_path):
    assert without_extras("init", "lab", cwd=tmp_path).returncode == 0
    for folder in ("chapters", "scripts", "models", "cost"):
        written, own = (
            {path.relative_to(top) for path in (top / folder).rglob("*.*") if path.suffix != ".pyc"}
            for top in (tmp_path / "lab", ROOT)
        )
        assert written == own

    for command in (["lab"], ["up"], ["start", "1"]):
        refused = without_extras(*command, cwd=tmp_path / "lab")
        assert refused.returncode == 2 and "lakebill[lab]" in refused.stderr, refused.stderr


@pytest.mark.accept
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_lab_runs_from_an_empty_folder(origin, wheel, tmp_path):
    url = wheel.as_uri() if origin == "wheel" else f"git+{ROOT.as_uri()}"
    lakebill = install(f"lakebill[lab] @ {url}", tmp_path / "venv")
    small = {
        "LAKEBILL_STACK__FIRST_PORT": "18380",
        "LAKEBILL_LAB__DAYS": "28",
        "LAKEBILL_LAB__SALES_LINES_PER_DAY": "2000",
    }
    assert lakebill("init", "lab", cwd=tmp_path).returncode == 0
    try:
        done = lakebill("lab", "--json", cwd=tmp_path / "lab", **small)
    finally:
        lakebill("reset", "--yes", cwd=tmp_path / "lab")
    assert done.returncode == 0, done.stderr
    month = json.loads(done.stdout)["month"]
    assert float(month["after"]) < float(month["before"])

import subprocess

import pytest

from lakebill.errors import LakebillError
from lakebill.gate import Baseline, Item, Measurement, Policy
from lakebill.gate import project as gate
from lakebill.gate.checkout import project_at
from tests.dbt.projects import written


def git(folder, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    return subprocess.check_output(["git", "-C", folder, *identity, *arguments], text=True)


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "transform"
    (folder / "dbt_packages").mkdir(parents=True)
    (folder / "dbt_project.yml").write_text("committed")
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-qm", "Start")
    return folder


def test_a_ref_is_read_without_touching_the_work_tree_or_the_index(project):
    (project / "dbt_project.yml").write_text("staged")
    git(project, "add", ".")

    with project_at(project, "HEAD") as base:
        assert (base / "dbt_project.yml").read_text() == "committed"
        assert (base / "dbt_packages").is_dir()

    assert git(project, "status", "--porcelain") == "M  transform/dbt_project.yml\n"


@pytest.mark.parametrize("ref", ["origin/main", "--all"])
def test_an_unknown_ref_names_the_remedy(project, ref):
    with pytest.raises(LakebillError, match="must fetch it first"), project_at(project, ref):
        pass


@pytest.mark.parametrize("packages", ["dbt_packages", "vendor/dbt"])
def test_a_local_package_is_the_refs_and_any_other_is_the_installed_one(project, packages):
    top = written(project.parent / "shared", {"macros/a.sql": "committed"}).parent
    (project / "dbt_project.yml").write_text(f"packages-install-path: {packages}")
    git(top, "add", ".")
    git(top, "commit", "-qm", "Share a macro")
    written(project / packages / "utils", {"macros/a.sql": "installed"})
    (project / packages / "shared").symlink_to(top / "shared")
    (top / "shared/macros/a.sql").write_text("edited")

    with project_at(project, "HEAD") as base:
        assert (base / packages / "shared/macros/a.sql").read_text() == "committed"
        assert (base / packages / "utils/macros/a.sql").read_text() == "installed"


def test_the_change_that_adds_the_tiles_folder_is_measured_against_no_tiles(project, monkeypatch):
    def measure(settings, policy, folder, selectors):
        items = dict.fromkeys(gate.read_tiles(folder, policy), Item(1))
        return Measurement(Baseline(conditions={}, items=items))

    monkeypatch.setattr(gate, "measure", measure)
    written(project, {"dashboards/week.sql": "select 1"})

    base, head = gate.measure_against(None, Policy(tiles_dir="dashboards"), project, None, "HEAD")

    assert (list(base.items), list(head.found.items)) == ([], ["week"])

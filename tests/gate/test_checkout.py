import subprocess

import pytest

from lakebill.errors import LakebillError
from lakebill.gate.checkout import project_at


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

"""A dbt project as it was at a git ref, in a temporary folder. The work tree is not touched."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from lakebill.errors import LakebillError


@contextmanager
def project_at(folder: Path, ref: str) -> Iterator[Path]:
    """The whole repository is written, since a project may have local packages beside it."""
    with TemporaryDirectory(prefix="lakebill-base-") as scratch:

        def git(*arguments: str, cwd: Path = folder) -> str:
            own_index = os.environ | {"GIT_INDEX_FILE": f"{scratch}/index"}
            done = subprocess.run(
                ["git", *arguments], cwd=cwd, env=own_index, capture_output=True, text=True
            )
            if done.returncode:
                raise LakebillError(
                    f"Cannot read {ref} from git in {folder}: {' '.join(done.stderr.split())}. "
                    "A shallow clone must fetch it first."
                )
            return done.stdout.strip()

        top = Path(git("rev-parse", "--show-toplevel"))
        git("read-tree", git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"))
        git("checkout-index", "--all", f"--prefix={scratch}/tree/", cwd=top)
        base = Path(scratch, "tree", git("rev-parse", "--show-prefix"))
        if not (base / "dbt_project.yml").exists():
            raise LakebillError(f"At {ref}, {folder} has no dbt project. Choose a later ref.")
        _link_packages(folder, base, top, Path(scratch, "tree"))
        yield base


def _link_packages(folder: Path, base: Path, top: Path, base_top: Path) -> None:
    """The installed ones. A local one is a link into the repository, and is taken from the ref."""
    packages = _packages_path(folder)
    installed, links = folder / packages, base / packages
    if not installed.is_dir() or links.exists():
        return
    links.mkdir(parents=True)
    for package in installed.iterdir():
        source = package.resolve()
        if source.is_relative_to(top):
            at_ref = base_top / source.relative_to(top)
            source = at_ref if (at_ref / "dbt_project.yml").exists() else source
        (links / package.name).symlink_to(source)


def _packages_path(folder: Path) -> str:
    with suppress(OSError, yaml.YAMLError, TypeError, KeyError):  # dbt reports an invalid file
        settings = yaml.safe_load((folder / "dbt_project.yml").read_bytes())
        path: str = settings["packages-install-path"]
        if (folder / path).is_dir():  # one written in Jinja is not
            return path
    return "dbt_packages"

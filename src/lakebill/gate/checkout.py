"""A dbt project as it was at a git ref, in a temporary folder. The work tree is not touched."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lakebill.errors import LakebillError

_PACKAGES = "dbt_packages"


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
        if (folder / _PACKAGES).is_dir() and not (base / _PACKAGES).exists():
            (base / _PACKAGES).symlink_to((folder / _PACKAGES).resolve())
        yield base

"""A state of the lab is the project as it starts, with some chapters' files laid over it."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from lakebill.errors import LakebillError

DBT_PROJECT = Path("dbt_project.yml")
PROJECT_FOLDERS = ("models", "seeds", "macros", "data_tests", "sql")
CHAPTERS = Path("chapters")


@dataclass(frozen=True)
class State:
    name: str  # the first part of its runs' names
    schema: str
    chapters: tuple[str, ...] = ()

    def sql(self, name: str) -> str:
        """A file under sql/, as the last chapter to change it left it."""
        return self.files()[Path("sql", f"{name}.sql")].read_text(encoding="utf-8")

    def sql_names(self, folder: str) -> list[str]:
        inside = (path for path in self.files() if path.match(f"sql/{folder}/*.sql"))
        return sorted(path.stem for path in inside)

    def files(self) -> dict[Path, Path]:
        """Each of the state's files, and where it comes from."""
        require_lab_folder()
        return project_files(Path(), *(CHAPTERS / chapter for chapter in self.chapters))

    def lay_out(self, folder: Path) -> None:
        """Replace the project in `folder`, keeping dbt's parse cache."""
        for stale in PROJECT_FOLDERS:
            shutil.rmtree(folder / stale, ignore_errors=True)
        for path, origin in self.files().items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(origin, folder / path)


START = State("start", schema="start")
PRUNED = State("pruned", START.schema, ("01_prune_the_tile",))  # it changes no model
OPTIMISED = State(
    "optimised",
    "optimised",
    (
        *PRUNED.chapters,
        "02_serve_an_aggregate",
        "03_pay_for_the_days_that_changed",
        "04_leave_nothing_behind",
    ),
)


def require_lab_folder() -> None:
    if not DBT_PROJECT.exists() or not CHAPTERS.is_dir():
        raise LakebillError(
            f"{Path.cwd()} is not a lab. Go to one, or make one with `lakebill init DIR`."
        )


def project_files(*layers: Path) -> dict[Path, Path]:
    """Where each file of a project comes from, when these folders are laid over one another."""
    patterns = (DBT_PROJECT.name, *(f"{folder}/**/[!.]*" for folder in PROJECT_FOLDERS))
    return {
        path.relative_to(layer): path
        for layer in layers
        for pattern in patterns
        for path in layer.glob(pattern)
        if path.is_file()
    }


def project_digest() -> str:
    """Changes when any file of any state does."""
    origins = {path for state in (START, PRUNED, OPTIMISED) for path in state.files().values()}
    digest = hashlib.sha256()
    for path in sorted(origins):
        digest.update(bytes(path) + b"\0" + path.read_bytes())
    return digest.hexdigest()

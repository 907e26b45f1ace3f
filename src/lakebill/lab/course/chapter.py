"""A chapter is a folder: a text, a manifest, a few short programs, a starter and a solution."""

import hashlib
import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import BaseModel, Field

from lakebill.errors import LakebillError
from lakebill.files import read_model
from lakebill.lab.states import CHAPTERS, project_files, require_lab_folder

Files = dict[Path, bytes]

MANIFEST = "chapter.toml"
TEXT = "README.md"
# What tools leave in a folder.
GENERATED = frozenset({"target", "logs", "profiles.yml", ".user.yml", "__pycache__", ".git"})


class Manifest(BaseModel, extra="forbid", frozen=True):
    title: str
    minutes: int = Field(gt=0)
    core: bool
    edit: list[Path]
    hints: list[str] = Field(min_length=1)
    # The rest spare a chapter from holding copies of files.
    retail: bool = False  # the retailer's own project lies under starter/
    continues: str | None = None  # the folder of a chapter that lies under it, solved
    todo: dict[Path, str] = {}  # a note to put at the top of a file
    given: list[Path] = []  # files of the solution that the attendee starts with


@dataclass(frozen=True)
class Chapter:
    folder: Path
    manifest: Manifest

    @property
    def label(self) -> str:
        return self.folder.name[:2]

    @property
    def number(self) -> int:
        return int(self.label)

    @property
    def text_path(self) -> Path:
        return self.folder / TEXT

    def starter(self) -> Files:
        files = _contents(project_files(Path())) if self.manifest.retail else {}
        if earlier := self.manifest.continues:
            files |= _read(CHAPTERS / earlier / MANIFEST).solved()
        files |= read_files(self.folder / "starter")
        files |= {path: self.solution()[path] for path in self.manifest.given}
        for path, note in self.manifest.todo.items():
            comment = "--" if path.suffix == ".sql" else "#"
            files[path] = f"{comment} TODO: {note}\n".encode() + files[path]
        return files

    def solution(self) -> Files:
        """The files that differ. The fixes that `lakebill lab` applies have no folder of theirs."""
        return read_files(self.folder / "solution") or _contents(project_files(self.folder))

    def solved(self) -> Files:
        return self.starter() | self.solution()

    def preparation_digest(self) -> str:
        """Changes with any file that the chapter's tables or baseline can depend on."""
        used_later = {TEXT, MANIFEST, "begin.py", "step.py", "check.py"}
        helpers = {
            path: content
            for path, content in read_files(self.folder).items()
            if len(path.parts) == 1 and path.name not in used_later
        }
        return hashlib.sha256(repr(sorted((helpers | self.starter()).items())).encode()).hexdigest()

    def program(self, name: str) -> Callable[[Any], None] | None:
        """The `main` of NAME.py. The folder is a package, so its programs can share code."""
        if not (self.folder / f"{name}.py").exists():
            return None
        package = ModuleType(f"chapter_{self.folder.name}")
        package.__path__ = [str(self.folder.resolve())]
        sys.modules.setdefault(package.__name__, package)
        main: Callable[[Any], None] = importlib.import_module(f"{package.__name__}.{name}").main
        return main


def all_chapters() -> list[Chapter]:
    return [_read(path) for path in _manifests()]


def find_chapter(number: int) -> Chapter:
    manifests = {int(path.parent.name[:2]): path for path in _manifests()}
    if number not in manifests:
        raise LakebillError(f"There is no chapter {number}. `lakebill chapters` lists them.")
    return _read(manifests[number])


def read_files(folder: Path) -> Files:
    """What people wrote in a folder, by relative path."""
    found = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return _contents({name: path for name, path in found.items() if name.parts[0] not in GENERATED})


def write_files(folder: Path, files: Files) -> None:
    """Leave these files in the folder, and no others but dbt's, whose parse cache saves seconds."""
    for stale in read_files(folder).keys() - files.keys():
        (folder / stale).unlink()
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def _manifests() -> list[Path]:
    require_lab_folder()
    return sorted(CHAPTERS.glob(f"[0-9][0-9]_*/{MANIFEST}"))


def _read(manifest_path: Path) -> Chapter:
    return Chapter(manifest_path.parent, read_model(manifest_path, Manifest))


def _contents(origins: dict[Path, Path]) -> Files:
    return {path: origin.read_bytes() for path, origin in origins.items()}

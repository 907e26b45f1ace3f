"""An attendee's copy of one chapter, and how far they have got. It needs no server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from lakebill.errors import LakebillError
from lakebill.files import replacing
from lakebill.lab.course.chapter import Chapter, Files, read_files, write_files
from lakebill.lab.course.figures import Figure


class Progress(BaseModel):
    state: Literal["not started", "started", "passed"] = "not started"
    hints_shown: int = 0
    figures: dict[str, Figure] = {}


@dataclass(frozen=True)
class Workbook:
    chapter: Chapter
    work_dir: Path

    @property
    def folder(self) -> Path:
        return self.work_dir / self.chapter.folder.name

    @property
    def hidden_folder(self) -> Path:
        """The lab's side of the chapter, which it rewrites at will."""
        return self.work_dir / ".chapters" / self.chapter.label

    def start(self) -> Path | None:
        """Lay out the starter. Returns where the attempt that it replaced is kept, if any."""
        return self._lay_out(self.chapter.starter())

    def solve(self) -> Path | None:
        """As `start`, with our solution applied."""
        return self._lay_out(self.chapter.solved())

    def require_started(self) -> None:
        if not self.folder.is_dir():
            raise LakebillError(
                f"There is no {self.folder} to check. Run `lakebill start {self.chapter.number}`."
            )

    def next_hints(self) -> list[str]:
        """The hints shown so far, and one more."""
        hints = self.chapter.manifest.hints
        with self.noting() as progress:
            progress.hints_shown = min(progress.hints_shown + 1, len(hints))
        return hints[: progress.hints_shown]

    def progress(self) -> Progress:
        if not self._progress_path.exists():
            return Progress()
        return Progress.model_validate_json(self._progress_path.read_bytes())

    @contextmanager
    def noting(self) -> Iterator[Progress]:
        progress = self.progress()
        yield progress
        with replacing(self._progress_path) as draft:
            draft.write_text(progress.model_dump_json(indent=2))

    @property
    def _progress_path(self) -> Path:
        return self.hidden_folder / "progress.json"

    def _lay_out(self, files: Files) -> Path | None:
        kept = self._keep_attempt()
        write_files(self.folder, files)
        with self.noting() as progress:
            progress.state = "started"
        return kept

    def _keep_attempt(self) -> Path | None:
        attempt = read_files(self.folder)
        if attempt in ({}, self.chapter.starter(), self.chapter.solved()):
            return None
        shelves = (self.work_dir / "attempts" / f"{self.folder.name}.{n}" for n in count(1))
        kept = next(shelf for shelf in shelves if not shelf.exists())
        write_files(kept, attempt)
        return kept

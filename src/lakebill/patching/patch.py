"""Edits by position, which can be combined, shown as a unified diff, and written."""

import difflib
import io
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Self

from lakebill.errors import LakebillError
from lakebill.files import replacing

MAX_FILE_BYTES = 1_000_000  # Trino's own limit on a statement


class NoSafePatchError(Exception):
    """Why a change has to be made by hand, as a clause: "the filter is written by a macro"."""


@dataclass(frozen=True)
class TextFile:
    """With its byte-order mark and line endings, if it has them."""

    path: Path
    text: str = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise NoSafePatchError(f"{path.name} is over {MAX_FILE_BYTES:,} bytes")
            return cls(path.resolve(), path.read_bytes().decode())
        except OSError as error:
            raise NoSafePatchError(f"{path} cannot be read ({error.strerror})") from error
        except UnicodeDecodeError as error:
            raise NoSafePatchError(f"{path.name} is not UTF-8") from error

    def edit(self, start: int, end: int, text: str) -> "Edit":
        """Each \\n in `text` becomes the file's own line ending."""
        newline = "\r\n" if "\r\n" in self.text else "\n"
        return Edit(self, start, end, text.replace("\r\n", "\n").replace("\n", newline))

    def line_start(self, at: int) -> int:
        return self.text.rfind("\n", 0, at) + 1 or int(self.text.startswith("\ufeff"))

    def line_end(self, at: int) -> int:
        return at + len(self.text[at:].partition("\n")[0].removesuffix("\r"))

    def indent(self, at: int) -> str:
        """Of the line that holds this position."""
        line = self.text[self.line_start(at) : self.line_end(at)]
        return line[: len(line) - len(line.lstrip())]


@dataclass(frozen=True)
class Edit:
    file: TextFile
    start: int
    end: int  # not included
    text: str
    text_if_second: str | None = None  # of two that each open the same clause, one must go on


@dataclass(frozen=True)
class Patch:
    edits: tuple[Edit, ...] = ()

    @classmethod
    def of(cls, *edits: Edit) -> Self:
        """An edit that is given twice is made once. At one place, a Jinja block goes last."""
        ordered = sorted(dict.fromkeys(edits), key=lambda e: (*_place(e), "{%" in e.text))
        for first, second in pairwise(ordered):
            if first.file.path == second.file.path and second.start < first.end:
                raise NoSafePatchError(f"two changes overlap in {first.file.path.name}")
        return cls(tuple(ordered))

    @classmethod
    def together(cls, patches: Iterable["Patch"]) -> "tuple[Patch, list[Patch]]":
        """One patch of them all, and those left out because they overlap an earlier one."""
        by_path: dict[Path, tuple[Edit, ...]] = {}
        left_out = []
        for patch in patches:
            paths = {edit.file.path for edit in patch.edits}
            earlier = (edit for path in paths for edit in by_path.get(path, ()))
            try:
                edits = cls.of(*earlier, *patch.edits).edits
            except NoSafePatchError:
                left_out.append(patch)
                continue
            by_path |= {path: tuple(e for e in edits if e.file.path == path) for path in paths}
        return cls.of(*(edit for edits in by_path.values() for edit in edits)), left_out

    @property
    def texts(self) -> dict[TextFile, str]:
        """What each file becomes."""
        texts: dict[TextFile, str] = {}
        for earlier, edit in reversed(list(zip((None, *self.edits), self.edits, strict=False))):
            is_second = earlier and earlier.text_if_second and _place(earlier) == _place(edit)
            text, new = texts.get(edit.file, edit.file.text), is_second and edit.text_if_second
            texts[edit.file] = text[: edit.start] + (new or edit.text) + text[edit.end :]
        return dict(reversed(texts.items()))

    @property
    def root(self) -> Path:
        """Where to run `git apply`: the current folder, unless a file is outside it."""
        here, folders = Path.cwd().resolve(), [edit.file.path.parent for edit in self.edits]
        is_inside = all(folder.is_relative_to(here) for folder in folders)
        return here if is_inside else Path(os.path.commonpath(folders))

    def diff(self, root: Path | None = None) -> str:
        """Write it as bytes, or with newline="": a CRLF file's diff has CRLF in it."""
        root = root or self.root
        return "".join(
            line
            for file, text in self.texts.items()
            for line in _diff(file.path.relative_to(root).as_posix(), file.text, text)
        )

    def apply(self) -> None:
        """Change the files, or none of them if one is no longer as it was read."""
        texts = self.texts
        for file in texts:
            if not file.path.is_file() or file.path.read_bytes() != file.text.encode():
                raise LakebillError(f"{file.path} has changed since it was read. Advise again.")
        for file, text in texts.items():
            with replacing(file.path) as draft:
                draft.write_bytes(text.encode())
                shutil.copymode(file.path, draft)


def _place(edit: Edit) -> tuple[Path, int, int]:
    return edit.file.path, edit.start, edit.end


def _diff(name: str, before: str, after: str) -> Iterator[str]:
    # Git ends a line at \n alone, and a name that has a space at a tab.
    old, new = (io.StringIO(text, newline="\n").readlines() for text in (before, after))
    name += "\t" if " " in name else ""
    for line in difflib.unified_diff(old, new, f"a/{name}", f"b/{name}"):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"

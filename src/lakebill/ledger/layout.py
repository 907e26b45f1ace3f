"""What is where in a ledger's folder, and whether the folder is one."""

import re
from datetime import date
from pathlib import Path

from lakebill.errors import LakebillError
from lakebill.files import replacing
from lakebill.ledger.tables import FORMAT_VERSION

FORMAT_FILE = "format"
CACHE_DIR = "cache"
LOCK_FILE = ".lock"
WORK_DIR = ".work"

# These can be there before the first row is.
_EARLY_ARRIVALS = {CACHE_DIR, "journal", "lost+found"}
_PART_NAME = re.compile(r"(\d{4}-\d\d-\d\d)\.(\d+)\.parquet")


def check_format(folder: Path) -> None:
    """Pass a ledger that this release can read, or a place where one can start."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise LakebillError(f"{folder} is a file, and a ledger is a folder. Set LAKEBILL_LEDGER.")
    names = {path.name for path in _visible(folder)} - _EARLY_ARRIVALS
    marker = folder / FORMAT_FILE
    if not marker.is_file():
        if names:
            raise LakebillError(
                f"{folder} is not a ledger: it holds {min(names)} and no `{FORMAT_FILE}` file. "
                "Set LAKEBILL_LEDGER to a ledger, or to a new or empty folder."
            )
        return
    version = marker.read_bytes().strip()
    if not version.isdigit():
        raise LakebillError(f"{marker} should hold a version number. Restore it from a copy.")
    if int(version) > FORMAT_VERSION:
        raise LakebillError(
            f"The ledger in {folder} has format {int(version)}, and this lakebill reads up to "
            f"{FORMAT_VERSION}. Upgrade lakebill."
        )


def mark_format(folder: Path) -> None:
    if not (folder / FORMAT_FILE).exists():
        # A ledger holds SQL text, and is by default inside the user's own repository.
        if not (folder / ".gitignore").exists():
            with replacing(folder / ".gitignore") as draft:
                draft.write_text("*\n")
        with replacing(folder / FORMAT_FILE) as draft:
            draft.write_text(f"{FORMAT_VERSION}\n")


def parts_by_day(table_dir: Path) -> dict[date, list[Path]]:
    """A table's files, oldest first."""
    days: dict[date, list[Path]] = {}
    for day, _, path in sorted((*_parse(path), path) for path in _visible(table_dir)):
        days.setdefault(day, []).append(path)
    return days


def day_of(part: Path) -> date:
    return _parse(part)[0]


def next_part(table_dir: Path, day: date, parts: list[Path]) -> Path:
    number = _parse(parts[-1])[1] + 1 if parts else 0
    return table_dir / f"{day}.{number}.parquet"


def _parse(path: Path) -> tuple[date, int]:
    # A stray file is most often a sync tool's conflict copy: reading it would count a day
    # twice, and passing over it could hide rows.
    match = _PART_NAME.fullmatch(path.name)
    if not match:
        raise LakebillError(f"lakebill did not write {path}. Move it out of the ledger.")
    return date.fromisoformat(match[1]), int(match[2])


def _visible(folder: Path) -> list[Path]:
    paths = folder.iterdir() if folder.exists() else ()
    return [path for path in paths if not path.name.startswith(".")]

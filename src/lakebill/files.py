"""Reading the TOML that users write and our own SQL, and writing files that a crash cannot tear."""

import atexit
import os
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from lakebill.errors import LakebillError

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound="BaseModel")


def read_toml(path: Path) -> dict[str, Any]:
    """Fractions come back as decimals, since many of them are prices."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"), parse_float=Decimal)
    except OSError as error:
        raise LakebillError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise LakebillError(f"{path} is not valid TOML: {error}.") from error


def read_model(path: Path, model: type[Model]) -> Model:
    from pydantic import ValidationError

    try:
        return model.model_validate(read_toml(path))
    except ValidationError as error:
        raise LakebillError(f"Fix {path}: {describe_invalid(error)}.") from error


def describe_invalid(error: "ValidationError") -> str:
    """Each bad field and why, without its value, which may be a secret."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}".removeprefix(": ")
        for problem in error.errors()
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft's path. Once written, it is synced and takes `path`'s place in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        sync(draft)
        draft.replace(path)
        sync(path.parent)
    except OSError as error:
        error.filename = error.filename or str(path)  # a failed write names no file
        raise
    finally:
        draft.unlink(missing_ok=True)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@cache
def private_folder() -> Path:
    """One that only this user can read, and that lasts as long as the process."""
    folder = tempfile.mkdtemp(prefix="lakebill-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def sql_beside(module_file: str, name: str) -> str:
    """The text of NAME.sql in the folder of the module whose `__file__` is given."""
    return (Path(module_file).parent / f"{name}.sql").read_text(encoding="utf-8")

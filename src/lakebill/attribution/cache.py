"""Parquet files derived from the ledger, named after their inputs so that none is ever stale."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from lakebill.errors import LakebillError
from lakebill.files import private_folder, replacing
from lakebill.ledger import Ledger, disk, parquet

BATCH_BYTES = 32 * 2**20  # of the ledger's query files, about half a million queries
VARIANTS_KEPT = 3  # so that switching between two plans or projects rebuilds nothing

# Row groups are small, so that one tile's rows, or one key's totals, are read without the rest.
COMPACT = {"compression": "zstd", "row_group_size": 16_384}
QUICK = {"compression": "lz4", "row_group_size": 4_096}

Layout = Mapping[str, Any]


def digest(*parts: object) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(hashlib.sha256(part if type(part) is bytes else repr(part).encode()).digest())
    return hashed.hexdigest()[:16]


def stamps(paths: Iterable[Path]) -> list[tuple[str, int, int]]:
    """Enough to tell that a file was replaced, without reading it."""
    return [(path.name, (stat := path.stat()).st_size, stat.st_mtime_ns) for path in paths]


@cache
def code_digest(*packages: str) -> str:
    """Another release, or an edited rule, must not read this one's cache."""
    root = Path(__file__).parents[1]
    paths = sorted(path for package in packages for path in (root / package).rglob("*.*"))
    files = (path for path in paths if path.suffix in (".py", ".sql", ".toml"))
    return digest(duckdb.__version__, *(path.read_bytes() for path in files))


def cache_folder(ledger: Ledger) -> Path:
    """The ledger's own, unless the ledger cannot be written to."""
    return ledger.cache_dir if os.access(ledger.folder, os.W_OK) else private_folder()


def read(paths: Iterable[Path]) -> str:
    """SQL for the rows of some of these files."""
    return f"read_parquet([{', '.join(map(parquet.pattern, paths))}], hive_partitioning = false)"


def is_kept(path: Path) -> bool:
    """Whether the file is there and whole: a copy of a ledger may have been cut short."""
    try:
        return parquet.is_whole(path)
    except OSError:
        return False


def keep(rows: duckdb.DuckDBPyRelation, path: Path, layout: Layout = COMPACT) -> None:
    """Write the file unless another report just has: that one may be halfway through reading it."""
    from filelock import FileLock

    with writing_to(path.parent), FileLock(path.with_name(".lock")):
        if not is_kept(path):
            with replacing(path) as draft:
                rows.write_parquet(str(draft), **layout)
            evict(path, VARIANTS_KEPT)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except (OSError, duckdb.IOException) as error:
        raise LakebillError(
            f"Cannot write to the cache in {folder}: {disk.cause(error)}. "
            "Check its disk's space and permissions, and run this again."
        ) from error


def evict(path: Path, kept: int) -> None:
    """Of the files named NAME.DIGEST.SUFFIX as this one is, leave the newest."""
    variants = path.parent.glob(f"{path.name.partition('.')[0]}.*")
    with suppress(FileNotFoundError):  # another report is doing the same
        for old in sorted(variants, key=os.path.getmtime)[:-kept]:
            old.unlink()


@dataclass(frozen=True)
class Day:
    query_bytes: int
    inputs: object  # whatever, besides the recipe, decides the day's rows


@dataclass(frozen=True)
class DayCache:
    """A file a day for each of `tables`, which a build makes with a `day` column."""

    folder: Path
    tables: Mapping[str, Layout]
    recipe: str

    def files(
        self,
        db: duckdb.DuckDBPyConnection,
        days: Mapping[date, Day],
        build: Callable[[Sequence[date]], None],
    ) -> dict[str, dict[date, Path]]:
        """Each table's files, after building the days that lack one."""
        names = {day: f"{day}.{digest(self.recipe, days[day].inputs)}.parquet" for day in days}
        paths = {
            table: {day: self.folder / table / name for day, name in names.items()}
            for table in self.tables
        }
        missing = [day for day in days if not all(is_kept(paths[t][day]) for t in self.tables)]
        for batch in _batches(missing, days):
            build(batch)
            for table, layout in self.tables.items():
                for day in batch:
                    keep(db.sql(f"FROM {table} WHERE day = '{day}'"), paths[table][day], layout)
                db.execute(f"DROP TABLE {table}")
        return paths


def _batches(missing: list[date], days: Mapping[date, Day]) -> Iterator[list[date]]:
    """Many small days share one build's overhead, and a large ledger is never in memory whole."""
    batch: list[date] = []
    for day in sorted(missing):
        batch.append(day)
        if sum(days[member].query_bytes for member in batch) >= BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch

"""The .sql file that a recorded query was made from."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from sqlglot import exp

from lakebill.patching.patch import NoSafePatchError, TextFile
from lakebill.patching.template import SqlTemplate, renders_as

MAX_FOLDERS = 20_000
_GENERATED = {"target", "dbt_packages", "node_modules", "site-packages", "venv", "__pycache__"}


class SqlFiles:
    """Those under a folder, apart from hidden and generated ones. Each is parsed at most once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._parsed: dict[Path, SqlTemplate | None] = {}

    def behind(self, query: exp.Expr, name: str | None = None) -> SqlTemplate:
        """Of several, the one with the same literals, then with that name, then nearest the top."""
        words = {table.name.lower() for table in query.find_all(exp.Table)}
        ranked: dict[tuple[bool, bool, int], list[SqlTemplate]] = {}
        for file in self._files:
            is_named = file.path.stem.lower() == (name or "").lower()
            is_likely = is_named or all(word in file.text.lower() for word in words)
            if is_likely and (found := self._parse(file)) and renders_as(found.tree, query):
                is_exact = renders_as(found.tree, query, any_literals=False)
                rank = (is_exact, is_named, -len(file.path.parts))
                ranked.setdefault(rank, []).append(found)
        if not ranked:
            raise NoSafePatchError("no .sql file under the current folder holds this query")
        best, *others = ranked[max(ranked)]
        if others:
            names = " and ".join(str(one.file.path) for one in (best, others[0]))
            raise NoSafePatchError(f"both {names} hold this query")
        return best

    def _parse(self, file: TextFile) -> SqlTemplate | None:
        if file.path not in self._parsed:
            self._parsed[file.path] = None
            with suppress(NoSafePatchError):
                self._parsed[file.path] = SqlTemplate(file)
        return self._parsed[file.path]

    @cached_property
    def _files(self) -> list[TextFile]:
        files = {}
        for path in self._paths():
            with suppress(NoSafePatchError):
                files[path.resolve()] = TextFile.read(path)
        return list(files.values())

    def _paths(self) -> Iterator[Path]:
        for folder, folders, names in islice(os.walk(self._folder), MAX_FOLDERS):
            folders[:] = sorted(f for f in folders if f[0] != "." and f not in _GENERATED)
            yield from (Path(folder, name) for name in names if name.lower().endswith(".sql"))

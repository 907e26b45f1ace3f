"""BI tools' own exports: the titles, owners and views behind the ids in their queries."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lakebill.errors import LakebillError

Row = Mapping[str, Any]

_FORMATTED_NUMBER = re.compile(r"(\d+(?:[,.'\s]\d{3})*)(?:[.,]00?)?")


@dataclass(frozen=True)
class Content:
    """A tile's or a dashboard's columns in an export, each with its spellings, best first."""

    kind: str
    id: Sequence[str]
    title: Sequence[str]
    owner: Sequence[str] = ()
    views: Sequence[str] = ()
    id_prefix: str = ""


@dataclass(frozen=True)
class Export:
    contents: Sequence[Content]
    executions: Sequence[str] = ()  # columns whose value a query may carry


_OWNER = ("owner", "owners", "creator", "user.email", "user.name")
_VIEWS = ("views", "view_count")
_LOOKER_DASHBOARD = ("history.real_dash_id", "Dashboard ID (Inclusive)", "dashboard.id")

# By how the file's name starts. Headers match whatever their case and punctuation.
EXPORTS = {
    "metabase-cards": Export([Content("tile", ["card_id", "id"], ["name"], _OWNER, _VIEWS)]),
    "metabase-dashboards": Export(
        [Content("dashboard", ["dashboard_id", "id"], ["name"], _OWNER, _VIEWS)]
    ),
    "metabase-executions": Export(
        [Content("tile", ["card_id"], []), Content("dashboard", ["dashboard_id"], [])], ["hash"]
    ),
    "superset-charts": Export(
        [Content("tile", ["slice_id", "id"], ["slice_name"], _OWNER, _VIEWS)]
    ),
    "superset-dashboards": Export(
        [Content("dashboard", ["dashboard_id", "id"], ["dashboard_title"], _OWNER, _VIEWS)]
    ),
    "looker-history": Export(
        [
            Content("tile", ["dashboard_element.id"], ["dashboard_element.title"]),
            Content("tile", ["look.id"], ["look.title"], id_prefix="look-"),
            Content("dashboard", _LOOKER_DASHBOARD, ["dashboard.title"]),
        ],
        ["history.slug", "history.id"],
    ),
    "looker-dashboards": Export(
        [Content("dashboard", ["dashboard.id", "id"], ["dashboard.title", "title"], _OWNER, _VIEWS)]
    ),
}


def read_export(path: Path) -> Iterator[Row]:
    """Rows of two sorts: each tile and dashboard once, and each execution with their ids."""
    tool, export = _recognise(path)
    seen = set()
    for row in _rows(path, export):
        ids: dict[str, str] = {}
        for content in export.contents:
            if value := _first(row, content.id):
                content_id = f"{tool}:{content.id_prefix}{_plain(value)}"
                ids.setdefault(content.kind, content_id)
                if (content.kind, content_id) not in seen:
                    seen.add((content.kind, content_id))
                    yield {
                        "kind": content.kind,
                        "id": content_id,
                        "title": " ".join((_first(row, content.title) or "").split()) or None,
                        "owner": _person(_first(row, content.owner)),
                        "views": _first(row, content.views),
                    }
        for column in export.executions:
            if row[column]:
                yield ids | {"execution": f"{tool}:{_plain(row[column])}"}


def _recognise(path: Path) -> tuple[str, Export]:
    name = path.name.lower().replace("_", "-").replace(" ", "-")
    for start, export in EXPORTS.items():
        if name.startswith(start):
            return start.partition("-")[0], export
    raise LakebillError(
        f"Cannot tell which export {path} is. Start its name with one of {', '.join(EXPORTS)}, "
        "or move it out of that folder."
    )


def _rows(path: Path, export: Export) -> Iterator[Row]:
    from lakebill.exports import read_rows  # only when an export has changed

    columns: dict[str, type] = dict.fromkeys(export.executions, str)
    for content in export.contents:
        columns |= dict.fromkeys((*content.id, *content.title), str)
        columns |= dict.fromkeys(content.owner, object) | dict.fromkeys(content.views, int)
    keys = export.executions or export.contents[0].id
    rows = keyed = 0
    for row in read_rows(path, columns):
        rows += 1
        keyed += _first(row, keys) is not None
        yield row
    if rows and not keyed:
        raise LakebillError(f"{path} has no column {' or '.join(keys)}. Export it again with one.")


def _plain(value: str) -> str:
    """Exports write the id 1234 as 1,234 or 1234.0, and PostgreSQL puts a prefix on a hash."""
    number = _FORMATTED_NUMBER.fullmatch(value)
    return re.sub(r"\D", "", number[1]) if number else value.removeprefix("\\x")


def _first(row: Row, columns: Sequence[str]) -> Any:
    for column in columns:
        if row[column] is not None:
            return row[column]
    return None


def _person(value: object) -> str | None:
    """The tools' APIs give a person as an object, and Superset a list of them."""
    match value:
        case [first, *_]:
            return _person(first)
        case dict():
            names = filter(None, (value.get("first_name"), value.get("last_name")))
            return value.get("email") or " ".join(names) or None
    return str(value) if value else None

"""Running each of an estate's statements once, for real, under the meter."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from lakebill.connections.trino import QueryFailedError, Trino
from lakebill.errors import LakebillError
from lakebill.files import replacing, sql_beside
from lakebill.lab import pipeline
from lakebill.lab.course import Desk, Project
from lakebill.lab.course.chapter import read_files
from lakebill.lab.retailer import PRODUCTS
from lakebill.lab.week.estate import Estate, Statement
from lakebill.lab.week.schedule import Schedule, Tile, Tiles
from lakebill.ledger import Selection
from lakebill.terminal import progress

UNSEEN_BY_DBT = ("sql", "cost", "schedule.toml", "tiles.toml")
_Builds = TypeAdapter(dict[str, list[Statement]])


def load_sources(desk: Desk) -> None:
    pipeline.load(desk.lab)
    create = sql_beside(__file__, "products").format(products=PRODUCTS)
    desk.once("week", lambda: desk.lab.rows(create))


def assumed_tiles(desk: Desk) -> dict[str, Tile]:
    return desk.starter.model("tiles.toml", Tiles).root


def measure(project: Project, tiles: Mapping[str, Tile]) -> Estate:
    schedule = project.model("schedule.toml", Schedule)
    if unknown := schedule.refreshes.keys() - tiles.keys():
        raise LakebillError(f"schedule.toml refreshes {min(unknown)}, which is not in tiles.toml.")
    portal = {
        ("derived", name): f"/* portal derived={name} */\n"
        f'CREATE OR REPLACE TABLE "{name}" AS\n{project.sql(f"sql/derived/{name}.sql")}'
        for name in schedule.derived
    } | {
        ("tile", name): f"/* portal board={tile.board} widget={name} */\n"
        + project.sql(f"sql/tiles/{name}.sql")
        for name, tile in tiles.items()
        if tile.views_per_day or name in schedule.refreshes
    }
    statements = [*_models(project), *run_once(project, portal)]
    return Estate(statements=statements, schedule=schedule, tiles=dict(tiles))


def run_once(project: Project, texts: Mapping[tuple[str, str], str]) -> list[Statement]:
    """Statements by their kind and name, in order."""
    results = {}
    with project.recording("portal") as run:
        trino = Trino(project.lab.settings, schema=project.schema, source="portal", tags=[run.tag])
        for (kind, name), sql in texts.items():
            try:
                results[kind, name] = trino.run(sql)
            except QueryFailedError as error:
                raise LakebillError(f"{name}: {error}") from error
    queries = _queries(project, run.id)
    return [
        Statement(kind=kind, name=name, answer=_digest(ran.rows), **queries[ran.query_id])
        for (kind, name), ran in results.items()
    ]


def keep(project: Project, estate: Estate) -> None:
    with replacing(_note(project, "estate")) as draft:
        draft.write_text(estate.model_dump_json())


def kept(project: Project) -> Estate:
    note = _note(project, "estate")
    if not note.exists():
        raise LakebillError("This chapter's week has not been measured. `lakebill start` it again.")
    return Estate.model_validate_json(note.read_bytes())


def _models(project: Project) -> list[Statement]:
    """dbt is most of a check's time, so its tables and figures stand until its files change."""
    files = sorted(read_files(project.folder).items())
    version = _digest([(path, text) for path, text in files if path.parts[0] not in UNSEEN_BY_DBT])
    note = _note(project, "models")
    if note.exists() and version in (builds := _Builds.validate_json(note.read_bytes())):
        return builds[version]
    note.unlink(missing_ok=True)
    progress("Building the models with dbt")
    run_id = project.dbt("run", "--full-refresh", name="models").run_id
    models = [
        Statement(kind="model", name=query["written"], **query)
        for query in _queries(project, run_id).values()
        if query["statement_type"] == "create_table_as"
    ]
    with replacing(note) as draft:
        draft.write_bytes(_Builds.dump_json({version: models}))
    return models


def _queries(project: Project, run_id: str) -> dict[str, dict[str, Any]]:
    with project.lab.ledger.connect(Selection(run=run_id)) as db:
        found = db.sql(sql_beside(__file__, "statements"))
        return {row[0]: dict(zip(found.columns, row, strict=True)) for row in found.fetchall()}


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _note(project: Project, name: str) -> Path:
    return project.notes_folder / f"{name}.json"

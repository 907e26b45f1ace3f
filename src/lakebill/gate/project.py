"""Measuring any dbt-trino project: a full build, an incremental one, then each tile."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lakebill import meter
from lakebill.connections.calls import first_line
from lakebill.connections.catalog import open_catalog
from lakebill.connections.coordinator import Coordinator
from lakebill.connections.trino import QueryFailedError, Trino
from lakebill.dbt import Node
from lakebill.dbt.project import EVERY_NODE, Project, selector_term
from lakebill.dbt.scratch import scratch_project
from lakebill.errors import LakebillError
from lakebill.gate import caches
from lakebill.gate.baseline import Baseline
from lakebill.gate.causes import listed
from lakebill.gate.checkout import project_at
from lakebill.gate.measurement import Measurement
from lakebill.gate.names import item_names
from lakebill.gate.policy import Policy
from lakebill.gate.readings import Readings
from lakebill.gate.selectors import AllBut, Selectors
from lakebill.settings import Settings
from lakebill.sqltext.statement import parse_statement, read_sql
from lakebill.terminal import progress

_DEFAULT_TILES = Path("sql/tiles")


def conditions(settings: Settings, policy: Policy) -> dict[str, str]:
    [(version,)] = Trino(settings).run("SELECT version()").rows
    found = {"trino": version}
    if policy.vars or policy.incremental_vars:  # as a digest, since they are literals
        variables = json.dumps([policy.vars, policy.incremental_vars], sort_keys=True, default=str)
        found["vars"] = hashlib.sha256(variables.encode()).hexdigest()[:8]
    return found


def measure_against(
    settings: Settings, policy: Policy, folder: Path, selectors: Selectors, ref: str
) -> tuple[Baseline, Measurement]:
    """The project at `ref` and as it is now, on today's data. Selectors are read on the latter."""
    with project_at(folder, ref) as base_folder:
        head = measure(settings, policy, folder, selectors)
        if policy.tiles_dir:  # this change may be the one that adds it
            (base_folder / policy.tiles_dir).mkdir(parents=True, exist_ok=True)
        base = measure(settings, policy, base_folder, AllBut(head.unselected))
    if base.failures:
        head.notes.append(f"At {ref}, {listed(base.failures)} failed.")
    items = {name: i for name, i in base.found.items.items() if i.scanned_bytes is not None}
    return base.found.model_copy(update={"items": items}), head


def measure(
    settings: Settings, policy: Policy, folder: Path, selectors: Selectors | AllBut
) -> Measurement:
    tiles, found_under = read_tiles(folder, policy), conditions(settings, policy)
    _require_catalog(settings)
    daily_vars = policy.vars | policy.incremental_vars
    with scratch_project(settings, folder, "gate", target=policy.target) as project:
        nodes = project.parse(policy.vars)
        selected = selectors.items(project, tiles, policy.vars)
        viewed = {n: sql for n, sql in tiles.items() if selected is None or f"tile {n}" in selected}
        # Nothing says which models a tile reads until it has run.
        scope = _scope(nodes, None if viewed else selected)
        readings = Readings(settings, project.manifest_path, project.schema)

        progress(f"Building the project in full, in the schema {project.schema}")
        full = ("--full-refresh", "--exclude-resource-type", "test", *scope)
        run_id, failures = _build(settings, project, "gate/full", policy.vars, *full)
        readings.add(run_id, full=True)

        progress("Building it incrementally, with its tests")
        daily = ("--exclude-resource-type", "seed", *scope)
        run_id, failed = _build(settings, project, "gate/incremental", daily_vars, *daily)
        readings.add(run_id)

        with meter.record(settings, "gate/tiles", expect_queries=False) as run:
            failed |= _view(settings, project.schema, viewed, run.tag)
        readings.add(run.id)

        no_requests = caches.why_not_counted(settings, project.schema)
        measured = readings.measurement(found_under, tiles, selected, no_requests=no_requests)
    return replace(measured, failures=sorted(failures | failed))


def _require_catalog(settings: Settings) -> None:
    """Before the builds, which would otherwise be spent for nothing."""
    name = settings.catalog or Coordinator(settings).catalog
    try:
        open_catalog(settings, name)
    except LakebillError as error:
        raise LakebillError(
            f"Logical bytes need the Iceberg catalog {name or 'default'!r}, which does not open "
            f"({first_line(error.__cause__ or error)}). Describe it in .pyiceberg.yaml, or name "
            "another with LAKEBILL_CATALOG."
        ) from error


def read_tiles(folder: Path, policy: Policy) -> dict[str, str]:
    tiles_dir = folder / (policy.tiles_dir or _DEFAULT_TILES)
    if policy.tiles_dir and not tiles_dir.is_dir():
        raise LakebillError(f"gate.toml's tiles_dir is {tiles_dir}, which is not a folder.")
    paths = sorted(path for path in tiles_dir.rglob("[!.]*") if path.suffix.lower() == ".sql")
    return {path.relative_to(tiles_dir).with_suffix("").as_posix(): _query(path) for path in paths}


def _query(path: Path) -> str:
    sql = read_sql(path)
    if parse_statement(sql).kind != "select":
        raise LakebillError(f"{path} is not a query, so nothing was run. Move it out of the tiles.")
    return sql


def _scope(nodes: Mapping[str, Node], selected: Collection[str] | None) -> list[str]:
    """A scratch schema starts empty, so what a selected node reads is built too."""
    if selected is None:
        return ["--select", EVERY_NODE]
    chosen = [nodes[i] for i, own in item_names(nodes).items() if any(n in selected for n in own)]
    selectors = " ".join(f"+{selector_term('fqn', node.fqn)}" for node in chosen)
    # No selector at all would mean all.
    return ["--select", selectors or "fqn:-", "--indirect-selection", "empty"]


def _build(
    settings: Settings, project: Project, name: str, variables: Mapping[str, Any], *arguments: str
) -> tuple[str, set[str]]:
    """The run's id, and the nodes that failed."""
    with meter.record(settings, name, expect_queries=False) as run:
        no_unit_tests = ("--exclude-resource-type", "unit_test")
        outcomes = project.run(
            "build", *arguments, *no_unit_tests, tag=run.tag, variables=variables
        )
    failed = [outcome for outcome in outcomes if outcome.has_failed]
    for outcome in failed:  # only here, since dbt's messages quote SQL
        progress(f"{outcome.name}: {outcome.message}")
    return run.id, {f"{outcome.node_id.partition('.')[0]} {outcome.name}" for outcome in failed}


def _view(settings: Settings, schema: str, tiles: Mapping[str, str], tag: str) -> set[str]:
    """Run each tile once, and return those that failed."""
    failed = set()
    for name, sql in tiles.items():
        trino = Trino(settings, schema=schema, source="gate", tags=[tag, f"tile={quote(name)}"])
        try:
            trino.run(sql)
        except QueryFailedError as error:
            progress(f"{name}: {error}")
            failed.add(f"tile {name}")
    return failed

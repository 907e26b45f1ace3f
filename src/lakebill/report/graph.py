"""The dbt graph in columns, each model with what it and its tests cost."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from graphlib import TopologicalSorter
from statistics import fmean

from lakebill.advice.project import Project
from lakebill.attribution import Sources
from lakebill.dbt import Node
from lakebill.report.month import LeftOutError, Month
from lakebill.settings import Settings

_MAX_NODES = 40
_DRAWN = ("model", "snapshot", "seed", "source")


@dataclass(frozen=True)
class Box:
    name: str
    kind: str
    cost: Decimal | None  # None if it sent no priced query
    column: int
    row: float


@dataclass(frozen=True)
class Graph:
    boxes: list[Box]
    edges: list[tuple[Box, Box]]
    hidden: int


def dbt_graph(settings: Settings, month: Month) -> Graph:
    """Of a large project, the costliest models, joined through those that are left out."""
    if not (manifests := Sources.of(settings).manifests):
        raise LeftOutError("There is no dbt manifest. `dbt parse` writes target/manifest.json.")
    db = month.spend.db
    units = dict(
        db.sql(
            f"SELECT model_id, sum(units::DOUBLE * weight) FROM {month.queries} GROUP BY ALL"
        ).fetchall()
    )
    per_unit = month.engine_cost / Decimal(sum(filter(None, units.values())) or 1)
    nodes = Project(manifests, _tables_read(month) if manifests[1:] else ()).nodes
    nodes = {node_id: node for node_id, node in nodes.items() if node.kind in _DRAWN}
    costs = {
        node_id: Decimal(spent) * per_unit
        for node_id, node in nodes.items()
        if node.kind != "source" and (spent := units.get(node_id.partition(".")[2])) is not None
    }
    if not costs:
        raise LeftOutError("No priced query came from a model in the dbt manifest.")

    # A source or seed that nothing reads would only take up room.
    in_use = costs.keys() | {p for node in nodes.values() for p in node.parents if p in nodes}
    shown = sorted(in_use, key=lambda node_id: (-costs.get(node_id, -1), node_id))[:_MAX_NODES]
    parents = _nearest_shown(nodes, set(shown))
    boxes = {
        node_id: Box(
            month.spend.shown(nodes[node_id].name), nodes[node_id].kind, costs.get(node_id), *place
        )
        for node_id, place in _places(parents).items()
    }
    edges = [(boxes[parent], boxes[child]) for child in boxes for parent in sorted(parents[child])]
    return Graph(list(boxes.values()), edges, len(in_use) - len(shown))


def _tables_read(month: Month) -> set[str]:
    """They tell which of several manifests of one project is this month's."""
    found = month.spend.db.sql(
        f"SELECT DISTINCT table_name FROM scans SEMI JOIN {month.queries} USING (source, query_id)"
    )
    return {table for (table,) in found.fetchall()}


def _nearest_shown(nodes: dict[str, Node], shown: set[str]) -> dict[str, set[str]]:
    """Each shown node's parents, with parents before children."""
    edges = {node_id: nodes.keys() & node.parents for node_id, node in sorted(nodes.items())}
    nearest: dict[str, set[str]] = {}
    for node_id in TopologicalSorter(edges).static_order():
        through = ({parent} if parent in shown else nearest[parent] for parent in edges[node_id])
        nearest[node_id] = set[str]().union(*through)
    return {node_id: parents for node_id, parents in nearest.items() if node_id in shown}


def _places(parents: dict[str, set[str]]) -> dict[str, tuple[int, float]]:
    """Each node goes right of all its parents, and as near their mean row as is free."""
    depths: dict[str, int] = {}
    columns = defaultdict(list)
    for node_id, above in parents.items():
        depths[node_id] = 1 + max((depths[parent] for parent in above), default=-1)
        columns[depths[node_id]].append(node_id)
    places: dict[str, tuple[int, float]] = {}
    for column, members in sorted(columns.items()):
        wanted = {n: fmean([places[p][1] for p in parents[n]] or [0]) for n in members}
        row = -1.0
        for node_id in sorted(members, key=lambda member: (wanted[member], member)):
            row = max(row + 1, wanted[node_id])
            places[node_id] = column, row
    return places

"""Which tables are built, and whom each one serves, as the queries show it.

Engines report the tables beneath a view, so this follows dbt's graph without needing it.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from fnmatch import fnmatchcase

from lakebill.advice.estate import Estate, MissingInputError
from lakebill.advice.shapes import Shape
from lakebill.advice.usage.names import without_catalog
from lakebill.showback.figures import known_sum

MAX_BLIND_SHARE = 0.05  # of the queries that read bytes, those that name no table


@dataclass
class Flow:
    table: str
    writers: list[Shape]  # the statements that put rows in it
    upkeep: list[Shape] = field(default_factory=list)  # those, the rest of its build, its tests
    feeds: set[str] = field(default_factory=set)  # tables whose upkeep reads it
    consumers: list[Shape] = field(default_factory=list)  # its other readers
    is_exposed: bool = False  # dbt knows of a use that may leave no query

    @property
    def builder(self) -> Shape:
        return max(self.writers, key=lambda shape: (shape.queries, shape.scanned_bytes or 0))

    @property
    def subject(self) -> str:
        return self.builder.subject if self.builder.kind == "model" else f"table {self.table}"

    @property
    def is_reproducible(self) -> bool:
        """A load, a dbt snapshot or a table that is only appended to may be the only record."""
        sources = {table for shape in self.writers for table in shape.reads} - {self.table}
        is_appended = all(shape.statement_type == "insert" for shape in self.writers)
        return bool(sources) and not is_appended and self.builder.kind != "snapshot"

    @property
    def is_exported(self) -> bool:
        """Trino writes it into another catalog: perhaps a system with readers of its own."""
        catalogs = {table.partition(".")[0] for shape in self.writers for table in shape.reads}
        is_copy = bool(catalogs) and catalogs != {self.table.partition(".")[0]}
        return is_copy and self.builder.source == "trino"

    @property
    def monthly_cost(self) -> Decimal | None:
        return known_sum([shape.monthly_cost for shape in self.upkeep])


def flows(estate: Estate) -> dict[str, Flow]:
    """By table, for each that the workload writes."""
    _require_tables(estate)
    found = {
        table: Flow(table, writers)
        for table, shapes in estate.writers.items()
        if (writers := [shape for shape in shapes if _writes_rows(shape)])
    }
    by_model: dict[object, list[Flow]] = defaultdict(list)
    by_name = defaultdict(list)  # two catalogs may lead to the same table
    for flow in found.values():
        by_name[without_catalog(flow.table)].append(flow)
        if flow.builder.model_id:
            by_model[flow.builder.model_id, flow.builder.environment].append(flow)

    # Of every run, since a view may have led to other tables than the example's.
    rows = estate.db.sql("SELECT shape, list(DISTINCT table_name) FROM work_scans GROUP BY shape")
    scanned = dict(rows.fetchall())
    for shape in estate.shapes:
        own = found.get(shape.output_table or "")
        if own is None and len(built := by_model.get((shape.model_id, shape.environment), [])) == 1:
            [own] = built
        if own:
            own.upkeep.append(shape)
        for read in _flows_read(scanned.get(shape.id, []), by_name):
            if own is None and shape.kind != "test":
                read.consumers.append(shape)
            elif own and own is not read:
                read.feeds.add(own.table)

    if estate.has("project"):
        for node_id in _exposed(estate):
            for shape in estate.spenders.get(node_id, ()):
                if shape.output_table in found:
                    found[shape.output_table].is_exposed = True
    return found


def _writes_rows(shape: Shape) -> bool:
    """A test that stores its failures is still a test."""
    return shape.state == "finished" and shape.kind != "test" and not shape.is_maintenance


def _flows_read(scanned: list[str], by_name: dict[str, list[Flow]]) -> list[Flow]:
    names = list(map(without_catalog, scanned))
    for wildcard in [name for name in names if name.endswith("*")]:  # BigQuery's shards
        names += [name for name in by_name if fnmatchcase(name, wildcard)]
    return [flow for name in names for flow in by_name.get(name, ())]


def _exposed(estate: Estate) -> set[str]:
    """The nodes that an exposure names, itself or through views."""
    nodes, exposed = estate.project.nodes, set[str]()
    waiting = [node for node in nodes.values() if node.kind == "exposure"]
    while waiting:
        for parent in set(waiting.pop().parents) - exposed:
            exposed.add(parent)
            if parent in nodes and nodes[parent].materialized in ("view", "ephemeral"):
                waiting.append(nodes[parent])
    return exposed


def _require_tables(estate: Estate) -> None:
    estate.require_every_query()
    reading = [shape for shape in estate.shapes if shape.scanned_bytes]
    blind = sum(shape.queries for shape in reading if not shape.reads)
    if blind > MAX_BLIND_SHARE * sum(shape.queries for shape in reading):
        raise MissingInputError(
            "it needs the tables that each query read, which this history lacks"
        )

"""Asking Trino's planner which columns and predicates reach each table scan.

EXPLAIN (FORMAT JSON) has the scans, their snapshots, columns and run-time filters. EXPLAIN
(TYPE IO) has the ranges that each scan's predicate leaves for each column. Neither runs anything.
"""

import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

from lakebill.connections.trino import Trino
from lakebill.estimate.pairing import Constraints, Filter, constraints_of, pair

Node = dict[str, Any]

_ICEBERG_TABLE = re.compile(
    r"(?P<catalog>[^:]+):(?P<namespace>.+)\.(?P<name>[^.]+)\$data(?:@(?P<snapshot>-?\d+))?"
    r"(?: constraint on \[.*\])?(?: LIMIT (?P<limit>\d+))?"
)
_COLUMN = re.compile(r"(?:(?P<symbol>\S+) := )?(?P<field_id>-?\d+):(?P<name>[^:]*):")
_RENAME = re.compile(r"(\S+) := (?:CAST\((\S+) AS \w+\)|(\S+))")
_FILTER_SOURCE = re.compile(r"([^\s{]+) -> (#df_\d+)")
_FILTER_USE = re.compile(r"(?:CAST\()?([^\s{(]+)(?: AS \w+\))? ([<>=]+|IDENTICAL) (#df_\d+)")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class RunTimeFilter:
    """A join hands a scan the keys that its other side turned out to have."""

    field_id: int
    source: "tuple[Scan, int] | None"  # the scan and field that the keys come from, if plain


@dataclass(frozen=True)
class Scan:
    table: str  # catalog.schema.table, or the planner's own words if it is not an Iceberg table
    identifier: tuple[str, ...] | None = None  # in the Iceberg catalog
    snapshot_id: int | None = None
    symbols: dict[str, int] = field(default_factory=dict)  # the field id behind each
    enforced_ids: frozenset[int] = frozenset()  # filtered by partition, and so never read
    predicate: str = ""  # what is left to test on each row, as the planner prints it
    constraints: Sequence[Constraints] = ({},)  # it has one of these, most likely the first
    run_time_filters: tuple[RunTimeFilter, ...] = ()
    row_limit: int | None = None  # the connector stops listing files at this many rows
    may_stop_early: bool = False
    is_target: bool = False  # of an UPDATE, a DELETE or a MERGE

    @property
    def read_ids(self) -> set[int]:
        return {field_id for field_id in self.symbols.values() if field_id > 0}

    @property
    def catalog(self) -> str:
        return self.table.partition(".")[0]


def plan_scans(trino: Trino, sql: str) -> list[Scan]:
    def explain(options: str) -> Any:
        return json.loads(trino.explain(f"{options}FORMAT JSON", sql))

    with ThreadPoolExecutor() as pool:
        return _scans(*pool.map(explain, ("", "TYPE IO, ")))


def _scans(fragments: dict[str, Node], io_plan: dict[str, Any]) -> list[Scan]:
    nodes = list(_walk(fragments))
    scan_nodes = [(node, limited) for node, limited in nodes if _is_scan(node)]
    scans = _constrained([(node, _scan(node, limited)) for node, limited in scan_nodes], io_plan)

    details = [line for node, _ in nodes for line in node["details"]]
    renames = {m[1]: m[2] or m[3] for line in details if (m := _RENAME.fullmatch(line))}
    origins = {
        symbol: (scan, id_) for scan in scans for symbol, id_ in scan.symbols.items() if id_ > 0
    }
    sources = {}
    for line in details:
        for symbol, filter_id in _FILTER_SOURCE.findall(line):
            sources[filter_id] = origins.get(symbol) or origins.get(renames.get(symbol, ""))

    def filters(node: Node, scan: Scan) -> tuple[RunTimeFilter, ...]:
        uses = _FILTER_USE.findall(node["descriptor"].get("dynamicFilters", ""))
        return tuple(
            RunTimeFilter(scan.symbols[symbol], sources.get(filter_id) if test == "=" else None)
            for symbol, test, filter_id in uses
            if scan.symbols.get(symbol, 0) > 0
        )

    return [
        replace(scan, run_time_filters=filters(node, scan))
        for (node, _), scan in zip(scan_nodes, scans, strict=True)
    ]


def _walk(fragments: dict[str, Node]) -> Iterator[tuple[Node, bool]]:
    """Depth first across fragments, with whether a LIMIT above can end each node's work early."""
    pending = [(fragments["0"], False)]
    while pending:
        node, is_limited = pending.pop()
        yield node, is_limited
        if node["name"].startswith(("Limit", "DistinctLimit")):
            is_limited = True
        elif re.search("Aggregate|Sort|TopN|Window", node["name"]):
            is_limited = False
        remote = _WORD.findall(node["descriptor"].get("sourceFragmentIds", ""))
        children = [*node["children"], *(fragments[fragment] for fragment in remote)]
        pending += [(child, is_limited) for child in reversed(children)]


def _is_scan(node: Node) -> bool:
    return bool(node["name"].startswith(("Scan", "TableScan")))


def _scan(node: Node, is_limited: bool) -> Scan:
    handle = node["descriptor"]["table"]
    table = _ICEBERG_TABLE.fullmatch(handle)
    if not table:
        return Scan(handle.replace(":", ".", 1))
    columns = [match for line in node["details"] if (match := _COLUMN.match(line))]
    return Scan(
        table=f"{table['catalog']}.{table['namespace']}.{table['name']}",
        identifier=(*table["namespace"].split("."), table["name"]),
        snapshot_id=int(table["snapshot"]) if table["snapshot"] else None,
        symbols={c["symbol"]: int(c["field_id"]) for c in columns if c["symbol"]},
        enforced_ids=frozenset(int(c["field_id"]) for c in columns if not c["symbol"]),
        predicate=node["descriptor"].get("filterPredicate", ""),
        row_limit=int(table["limit"]) if table["limit"] else None,
        may_stop_early=is_limited,
        is_target=any(column["name"] in ("$row_id", "$merge_row_id") for column in columns),
    )


def _constrained(scans: list[tuple[Node, Scan]], io_plan: dict[str, Any]) -> list[Scan]:
    listed: dict[str, list[Constraints]] = {}
    for info in io_plan["inputTableColumnInfos"]:
        name = "{catalog}.{schema}.{table}".format(**info["table"], **info["table"]["schemaTable"])
        listed.setdefault(name, []).append(constraints_of(info))

    paired: dict[str, list[Constraints]] = {}
    for name, constraints in listed.items():
        filters = {node["id"]: _filter(node, scan) for node, scan in scans if scan.table == name}
        paired |= dict(zip(filters, pair(list(filters.values()), constraints), strict=True))
    return [replace(scan, constraints=paired.get(node["id"], [{}])) for node, scan in scans]


def _filter(node: Node, scan: Scan) -> Filter:
    words, names, enforced, name = set(_WORD.findall(scan.predicate)), set(), set(), ""
    ranges = [line for line in node["details"] if line.lstrip().startswith("::")]
    for line in node["details"]:
        if column := _COLUMN.match(line):
            name = column["name"].lower()
            names |= {name} if column["symbol"] in words else set()
        elif line in ranges:  # of the column on the line above
            enforced.add(name)
    return Filter(names | enforced, enforced, "".join([scan.predicate, *ranges]))

"""Holding still what two queries read: each Iceberg table at one snapshot, and the clock.

A view cannot be read as of a snapshot, so its definition is written out in its place.
"""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from sqlglot import exp

from lakebill.connections.trino import (
    QueryFailedError,
    quote_identifier,
    quote_literal,
    quote_table,
)
from lakebill.prove.query import Query
from lakebill.prove.session import CappedSession, Name
from lakebill.sqltext.statement import Edit


@dataclass(frozen=True)
class _Relation:
    columns: list[tuple[str, str]] = field(default_factory=list)  # none if they may not be read
    snapshot_id: int | None = None
    view_text: str | None = None
    view_reads: list[Name] = field(default_factory=list)


class Pins:
    """A table is pinned when it is first met, and stays so for every later query."""

    def __init__(self, session: CappedSession) -> None:
        self._session = session
        self._relations: dict[Name, _Relation] = {}
        self.snapshots: dict[str, int] = {}
        self.unpinned: set[str] = set()
        self.depends_on_order = False

    def pin(self, query: Query, leave: Callable[[Name], bool] = lambda _: False) -> str:
        tables = [
            (table, self.full_name(*(part.name for part in table.parts)))
            for table in query.tables()
        ]
        return self._pinned(query, [(table, name) for table, name in tables if not leave(name)])

    def full_name(self, *parts: str) -> Name:
        name = (self._session.catalog or "", self._session.schema or "")[: 3 - len(parts)] + parts
        return tuple(part.lower() for part in name)

    def _pinned(self, query: Query, tables: list[tuple[exp.Table, Name]]) -> str:
        query.require_repeatable()
        self.depends_on_order |= query.depends_on_order()
        self._look_up([name for _, name in tables])
        edits: list[Edit] = [
            (start, end, f"CAST({self._now} AS {kind})")
            for start, end, kind in query.clock_readings()
        ]
        for table, name in tables:
            source = quote_table(*name)
            if (snapshot_id := self._relations[name].snapshot_id) is not None:
                self.snapshots[".".join(name)] = snapshot_id
                source += f" FOR VERSION AS OF {snapshot_id}"
            elif definition := self._written_out(self._relations[name]):
                source = definition + ("" if table.alias else f" AS {quote_identifier(name[-1])}")
                edits += [(*span, "") for span in query.long_references(name[-1])]
            else:
                self.unpinned.add(".".join(name))
            edits.append(query.replacing(table, source))
        return query.edited(edits)

    def _written_out(self, view: _Relation) -> str | None:
        """With the view's own column names and types, to which Trino would coerce its query."""
        if view.view_text is None:
            return None
        query, tables = Query(view.view_text), []
        self._look_up(view.view_reads)
        for table in query.tables():
            written = tuple(part.name.lower() for part in table.parts)
            meant = {name for name in view.view_reads if name[-len(written) :] == written}
            if len(meant) != 1 or not self._relations[name := meant.pop()].columns:
                return None
            tables.append((table, name))
        casts = ", ".join(
            f"CAST(c{place} AS {kind}) AS {quote_identifier(column)}"
            for place, (column, kind) in enumerate(view.columns)
        )
        places = ", ".join(f"c{place}" for place in range(len(view.columns)))
        return f"(SELECT {casts} FROM ({self._pinned(query, tables)}\n) AS definition ({places}))"

    def _look_up(self, names: list[Name]) -> None:
        new = list(set(names) - self._relations.keys())
        with ThreadPoolExecutor(8) as pool:
            self._relations |= zip(new, pool.map(self._relation, new), strict=True)

    def _relation(self, name: Name) -> _Relation:
        try:
            probe = self._session.run(f"SELECT * FROM {quote_table(*name)} LIMIT 0")
        except QueryFailedError:
            return _Relation()
        # Only Trino knows in which schema a view's unqualified names were meant.
        document = self._session.coordinator.get(f"/v1/query/{probe.query_id}") or "{}"
        view_text, view_reads = None, list[Name]()
        for table in json.loads(document).get("referencedTables", []):
            match table.get("referenceChain"):
                case []:
                    view_text = table.get("viewText")
                case [{"@type": "view"}]:
                    view_reads.append((table["catalog"], table["schema"], table["table"]))
        snapshot_id = None if view_text else self._snapshot_id(name, probe.columns)
        return _Relation(probe.columns, snapshot_id, view_text, view_reads)

    def _snapshot_id(self, name: Name, columns: list[tuple[str, str]]) -> int | None:
        refs = quote_table(*name[:-1], f"{name[-1]}$refs")
        with suppress(QueryFailedError):  # it is not an Iceberg table
            for (snapshot_id,) in self._session.run(
                f"SELECT snapshot_id FROM {refs} WHERE name = 'main'"
            ).rows:
                # A snapshot is read with the columns that it was written with.
                then = f"SELECT * FROM {quote_table(*name)} FOR VERSION AS OF {snapshot_id} LIMIT 0"
                if self._session.run(then).columns == columns:
                    return int(snapshot_id)
        return None

    @cached_property
    def _now(self) -> str:
        [(now,)] = self._session.run("SELECT CAST(current_timestamp AS varchar)").rows
        return f"TIMESTAMP {quote_literal(now)}"

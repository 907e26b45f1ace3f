"""Turning a project's metered runs into a measurement."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from lakebill import attribution, estimate
from lakebill.connections.trino import QueryFailedError, Trino, quote_table
from lakebill.dbt import read_manifest
from lakebill.files import sql_beside
from lakebill.gate.baseline import FULL, Baseline, Item
from lakebill.gate.measurement import Measurement
from lakebill.gate.names import item_names, namesakes, owed_items
from lakebill.gate.statements import code_digest, reads_the_clock, words
from lakebill.ledger import Ledger, Selection, fetch_rows
from lakebill.settings import Settings
from lakebill.units import utc_now

_MAX_STATEMENTS = 100_000


class Readings:
    def __init__(self, settings: Settings, manifest_path: Path, schema: str) -> None:
        self._settings = settings.model_copy(update={"dbt_manifests": [manifest_path]})
        self._ledger, self._schema = Ledger(settings.ledger_dir), schema
        self._nodes = read_manifest(manifest_path)
        self._runs: list[tuple[Selection, str]] = []
        self._since = utc_now() - timedelta(days=1)  # spares reading a long ledger

    def add(self, run: str, *, full: bool = False) -> None:
        """Call it before anything changes the run's tables, which the logical meter looks at."""
        selection = Selection(since=self._since, run=run)
        estimate.meter_recorded(self._settings, selection, _MAX_STATEMENTS)
        self._runs.append((selection, FULL if full else ""))

    def measurement(
        self,
        conditions: dict[str, str],
        tiles: Collection[str],
        selected: Collection[str] | None,
        *,
        no_requests: str | None,
    ) -> Measurement:
        """`selected` names items, and `no_requests` is why requests cannot be counted, if so."""
        items, used_words, tables, clocked = {}, {}, set[str](), set[str]()
        for selection, suffix in self._runs:
            for row in self._rows(selection):
                name, statements, reads = row.pop("name"), row.pop("statements"), row.pop("reads")
                item = Item(
                    **row,
                    code=code_digest(statements, self._schema, name.partition(" ")[2]),
                    reads={self._short(table): ", ".join(reads[table]) for table in sorted(reads)},
                )
                items[name + suffix] = replace(item, requests=None) if no_requests else item
                used_words[name + suffix] = {word for text in statements for word in words(text)}
                tables |= reads.keys()
                if any(map(reads_the_clock, statements)):
                    clocked.add(name + suffix)

        owed = owed_items(self._nodes, tiles)
        notes = [f"Requests are not counted: {no_requests}."] if no_requests else []
        if clocked:
            notes.append(
                f"{len(clocked)} of the items read the clock, such as {min(clocked)}, so what they "
                "scan may move with the date. Give them a fixed run date through `vars`."
            )
        found = Baseline(
            conditions=conditions,
            source_rows=self._source_rows(tables),
            items=dict.fromkeys(owed, Item()) | items,
        )
        return Measurement(
            found,
            upstream=self._upstream(used_words),
            unselected=set() if selected is None else owed - set(selected),
            notes=notes,
        )

    def _rows(self, selection: Selection) -> list[dict[str, Any]]:
        with self._ledger.connect(selection) as db:
            attribution.attach(db, self._ledger, self._settings, selection)
            apart = namesakes(self._nodes)
            sql = sql_beside(__file__, "readings")
            return fetch_rows(db, sql, node_ids=list(apart), names=list(apart.values()))

    def _short(self, table_name: str) -> str:
        """Without the catalog, or the schema that this build happened to have."""
        name = table_name.partition(".")[2].removeprefix(f"{self._schema}.")
        return name.replace(self._schema, "target")

    def _source_rows(self, tables: set[str]) -> dict[str, int]:
        """From Trino's statistics, which scan nothing. A table that has none is left out."""
        # A seed is code: a pull request can change it.
        built = {node.table_name for node in self._nodes.values() if node.kind != "source"}
        trino, counts = Trino(self._settings), {}
        for table in sorted(tables - built):
            with suppress(QueryFailedError):  # a hook's table, since dropped
                stats = trino.run(f"SHOW STATS FOR {quote_table(*table.split('.', 2))}")
                column = [name for name, _ in stats.columns].index("row_count")
                if (rows := stats.rows[-1][column]) is not None:
                    counts[self._short(table)] = round(rows)
        return counts

    def _upstream(self, used_words: Mapping[str, set[str]]) -> dict[str, set[str]]:
        """A node's parents are in the manifest. Anything else's are the models that it names."""
        nodes, names = self._nodes, item_names(self._nodes)
        lineage: dict[str, set[str]] = defaultdict(set)  # each node's models, itself included
        for node_id in TopologicalSorter({i: n.parents for i, n in nodes.items()}).static_order():
            if node := nodes.get(node_id):
                behind = (lineage[parent] for parent in node.parents)
                lineage[node_id] = set(names[node_id][:1]).union(*behind)
        by_table = {
            node.table_name.rpartition(".")[2]: lineage[node.node_id]
            for node in nodes.values()
            if node.table_name
        }
        named = {
            name: set[str]().union(*(by_table[word] for word in used & by_table.keys()))
            for name, used in used_words.items()
        }
        return named | {
            name: lineage[node_id] - {name.removesuffix(FULL)}
            for node_id in nodes
            for name in names[node_id]
        }

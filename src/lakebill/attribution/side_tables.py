"""What the joins need of the manifests and BI exports, read once and kept as Parquet."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import duckdb

from lakebill.attribution.bi import read_export
from lakebill.attribution.cache import code_digest, digest, is_kept, keep, read, stamps
from lakebill.attribution.sources import Sources
from lakebill.dbt import read_manifest

Rows = Iterable[Mapping[str, Any]]

_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Reader:
    rows: Callable[[Path], Rows]
    columns: dict[str, str]  # of `staged`, which holds the rows of all the files
    tables: dict[str, str]  # each has one row for a key, in a fixed order


def _texts(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "TEXT")


MANIFESTS = Reader(
    rows=lambda path: map(vars, read_manifest(path).values()),
    columns=_texts("node_id", "table_name", "tested_id", "team", "owner", "data_product")
    | {"parents": "TEXT[]", "tags": "TEXT[]"},
    tables={
        # A manifest may list another project's models too, with less about them.
        "nodes": "SELECT DISTINCT ON (node_id) * FROM staged "
        "ORDER BY node_id, len(parents) DESC, rowid"
    },
)

BI_EXPORTS = Reader(
    rows=read_export,
    columns=_texts("kind", "id", "title", "owner", "execution", "tile", "dashboard")
    | {"views": "BIGINT"},
    tables={
        "content": """
            SELECT kind, id, arg_max(COLUMNS(['title', 'owner', 'views']), rowid)
            FROM staged WHERE id NOTNULL GROUP BY kind, id ORDER BY kind, id""",
        # A Metabase hash can belong to several cards or dashboards, and then it names none.
        "executions": """
            SELECT execution,
                if(count(DISTINCT tile) = 1, min(tile), NULL) AS tile,
                if(count(DISTINCT coalesce(dashboard, '')) = 1, min(dashboard), NULL) AS dashboard
            FROM staged WHERE execution NOTNULL GROUP BY execution ORDER BY execution""",
    },
)


def define_side_tables(db: duckdb.DuckDBPyConnection, sources: Sources, folder: Path) -> str:
    """Make the views `nodes`, `content` and `executions`, and return a digest of their rows.

    dbt rewrites its manifest on every run. Only a change to what is read from it changes the
    digest, and so costs a rebuild.
    """
    contents = []
    for reader, paths in ((MANIFESTS, sources.manifests), (BI_EXPORTS, sources.bi_exports)):
        inputs = digest(code_digest("attribution", "dbt", "exports"), paths, stamps(paths))
        kept = {name: folder / f"{name}.{inputs}.parquet" for name in reader.tables}
        if not all(map(is_kept, kept.values())):
            load(db, "staged", reader.columns, chain.from_iterable(map(reader.rows, paths)))
            for name, sql in reader.tables.items():
                keep(db.sql(sql), kept[name])
        for name, path in kept.items():
            db.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS FROM {read([path])}")
            contents.append(path.read_bytes())
    return digest(*contents)


def load(db: duckdb.DuckDBPyConnection, name: str, columns: Mapping[str, str], rows: Rows) -> None:
    """Make a temporary table by way of JSON, which spares importing pyarrow."""
    definitions = ", ".join(f"{column} {kind}" for column, kind in columns.items())
    db.execute(f"CREATE OR REPLACE TEMP TABLE {name} ({definitions})")
    remaining = iter(rows)
    while some := list(islice(remaining, _ROWS_AT_ONCE)):
        db.execute(
            f"INSERT INTO {name} "
            f"SELECT unnest(from_json($1, '{json.dumps([columns])}'), max_depth := 2)",
            [json.dumps(some)],
        )

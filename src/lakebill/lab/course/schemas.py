"""A chapter's schemas: emptied, dropped, or put back as they were first built."""

import json
import shutil
from collections.abc import Callable, Container
from pathlib import Path

from lakebill.connections.trino import quote_identifier, quote_literal, quote_table
from lakebill.files import replacing
from lakebill.lab import eve
from lakebill.lab.bench import Lab


def notes_folder(lab: Lab, schema: str = "") -> Path:
    """With the servers' data, so that `lakebill reset` forgets both."""
    return lab.settings.state_dir / "course" / schema


def once(lab: Lab, schemas: list[str], version: str, make: Callable[[], object]) -> None:
    """Call `make` on these schemas, emptied, unless it has run to its end at this version."""
    made = notes_folder(lab, schemas[0]) / "made"
    if not made.exists() or made.read_text() != version:
        lab.save()  # from here on, the lake belongs to these settings
        for schema in schemas:
            _empty(lab, schema)
        make()
        with replacing(made) as draft:
            draft.write_text(version)


def restore(lab: Lab, schema: str, build: Callable[[], object]) -> None:
    """Rewind to what `build` first left. If any of it was dropped or reshaped, build again."""
    built = notes_folder(lab, schema) / "built"
    if built.exists():
        shapes = json.loads(built.read_text())
        if shapes.items() <= _shapes(lab, schema).items():
            _drop_tables(lab, schema, but=shapes)
            eve.rewind(lab.catalog, schema)
            return
        built.unlink()
    _drop_tables(lab, schema)
    build()
    eve.mark(lab.catalog, schema)
    with replacing(built) as draft:
        draft.write_text(json.dumps(_shapes(lab, schema)))


def drop_all(lab: Lab) -> None:
    """Every schema that the course has made in this lab."""
    for notes in sorted(notes_folder(lab).glob("*")):
        _empty(lab, notes.name)
        lab.rows(f"DROP SCHEMA {quote_identifier(notes.name)}")
        notes.rmdir()


def _empty(lab: Lab, schema: str) -> None:
    shutil.rmtree(notes_folder(lab, schema), ignore_errors=True)
    notes_folder(lab, schema).mkdir(parents=True)
    lab.rows(f"CREATE SCHEMA IF NOT EXISTS {quote_identifier(schema)}")
    _drop_tables(lab, schema)


def _drop_tables(lab: Lab, schema: str, but: Container[str] = ()) -> None:
    """Through Trino, which deletes a table's files with it."""
    for name, kind in _kinds(lab, schema).items():
        if name not in but:
            lab.rows(f"DROP {kind} {quote_table(schema, name)}")


def _shapes(lab: Lab, schema: str) -> dict[str, str]:
    """All that a rewind does not bring back."""
    shapes = {}
    for name, kind in _kinds(lab, schema).items():
        if kind == "VIEW":
            [(shapes[name],)] = lab.rows(f"SHOW CREATE VIEW {quote_table(schema, name)}")
        else:
            table = lab.catalog.load_table((schema, name))
            shapes[name] = (
                f"{table.schema()} {table.spec()} {table.sort_order()} "
                f"{table.metadata.table_uuid} {eve.TAG in table.refs()}"
            )
    return shapes


def _kinds(lab: Lab, schema: str) -> dict[str, str]:
    return dict(
        lab.rows(
            "SELECT table_name, if(table_type = 'VIEW', 'VIEW', 'TABLE') "
            f"FROM information_schema.tables WHERE table_schema = {quote_literal(schema)}"
        )
    )

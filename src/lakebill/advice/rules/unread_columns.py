"""A SELECT * or a column list that builds columns which nothing downstream reads."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from lakebill import prove
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Cut, Draft
from lakebill.advice.rules.full_rebuild import full_rebuild
from lakebill.advice.shapes import Shape
from lakebill.advice.sources import by_hand, prove_patch, template_of
from lakebill.advice.usage.names import top_column, without_catalog, words_in
from lakebill.advice.usage.narrowing import Build
from lakebill.advice.usage.readers import Readers, words_in_blocks
from lakebill.advice.usage.relations import EVERY
from lakebill.advice.usage.select_list import drop_columns
from lakebill.advice.usage.statement import Select
from lakebill.dbt import Node
from lakebill.files import sql_beside
from lakebill.ledger import Ledger
from lakebill.patching import NoSafePatchError, Patch, set_config
from lakebill.sqltext.statement import parse_statement
from lakebill.sqltext.trees import column_sql
from lakebill.units import format_bytes, format_names

TABLES = 50  # those whose builds cost the most
MIN_SHARE_SAVED = 0.1  # of the bytes that a build reads
_NAMED = 12
_FORGIVING = ("append_new_columns", "sync_all_columns")


def unread_columns(estate: Estate) -> Iterator[Draft]:
    estate.require("catalogs")
    written = (shape.output_table for shape in estate.shapes if _recurs(estate, shape))
    for table in list(dict.fromkeys(filter(None, written)))[:TABLES]:
        shapes = (shape for shape in estate.writers[table] if _recurs(estate, shape))
        try:
            builds = list(filter(None, map(partial(Build.of, estate), shapes)))
            if builds and (draft := _draft(estate, table, builds)):
                yield draft
        except RecursionError:
            estate.notes.append(f"Passed over the columns of {table}: its SQL nests too deeply.")


def _recurs(estate: Estate, shape: Shape) -> bool:
    is_write = shape.output_table and shape.scanned_bytes and shape.state == "finished"
    return bool(is_write and (shape.queries > 1 or estate.node_of(shape)))


def _draft(estate: Estate, table: str, builds: list[Build]) -> Draft | None:
    latest = max(builds, key=lambda build: build.shape.ran_at)
    node, columns = estate.node_of(latest.shape), list(latest.rows.names or ())
    readers = estate.shared(Readers).of(table)
    needed = set[str]().union(*(reader.needed for reader in readers))
    if not needed or EVERY in needed or needed >= set(columns) or (node and _is_promised(node)):
        return None
    needed |= _needed_by_itself(estate, table, builds, node)
    needed |= estate.shared(_ever_scanned).get(without_catalog(table), set())
    if EVERY in needed or not latest.saved_bytes(estate, needed):
        return None
    needed |= (pending := _incremental_patch(estate, latest.shape))
    kept = [name for name in columns if name in needed]
    cuts = [
        Cut(build.shape, size_bytes, source)
        for build in builds
        if build.rows.names == columns
        for source, size_bytes in build.saved_bytes(estate, kept).items()
    ]
    saved = sum(cut.saved_bytes for cut in cuts if cut.shape is latest.shape)
    if not kept or saved < (latest.shape.scanned_bytes or 0) * MIN_SHARE_SAVED:
        return None

    dropped = [name for name in columns if name not in needed]
    steps = [f"Select only: {', '.join(map(column_sql, kept))}"]
    try:
        if pending:
            raise NoSafePatchError("another finding makes it incremental, which fixes its columns")
        patch = _patch(estate, latest, node, dropped)
    except NoSafePatchError as reason:
        patch, steps = None, [*steps, by_hand(reason)]
    if node:
        steps.append(
            f"Take the others out of its YAML, if they are there. Run `dbt build -s {node.name}+`, "
            "which also makes the views on it again."
        )
    return Draft(
        subject=latest.shape.subject if node else f"table {table}",
        summary=f"It builds {len(columns):,} columns, and nothing reads {len(dropped):,} of them.",
        evidence=[
            f"No query, view or dbt child reads or names {format_names(dropped, _NAMED)}.",
            f"They are {format_bytes(saved)} (modelled) of the "
            f"{format_bytes(latest.shape.scanned_bytes)} that a build reads (measured).",
        ],
        steps=steps,
        patch=patch,
        gives_up=(
            "Those columns, for any reader that is not in the ledger or has not run since "
            f"{estate.workload.first_at:%Y-%m-%d}."
            + (" Rows already stored keep them." if _is_incremental(node) else "")
        ),
        effects=cuts,
        prove=partial(_prove, estate, latest.shape, node, patch, kept) if patch else None,
    )


def _is_promised(node: Node) -> bool:
    """To other projects or by a contract. A snapshot's columns are what it is for."""
    is_enforced = (node.config.get("contract") or {}).get("enforced")
    return bool(is_enforced) or node.config.get("access") == "public" or node.kind != "model"


def _is_incremental(node: Node | None) -> bool:
    return node is not None and node.materialized == "incremental"


def _needed_by_itself(
    estate: Estate, table: str, builds: list[Build], node: Node | None
) -> set[str]:
    """Its keys, layout and watermark, and what its own clauses or other writers refer to."""
    loads = (s for s in estate.writers[table] if s.statement_type in ("insert", "merge"))
    has_other_loads = any(not node or shape.spender_id != node.node_id for shape in loads)
    if has_other_loads or not (files := estate.table(table)):
        return {EVERY}
    fields: list[Any] = [*files.table.spec().fields, *files.table.sort_order().fields]
    needed = {top_column(files.schema.find_column_name(f.source_id) or "") for f in fields}
    for build in builds:
        named = build.rows.uses([], to_compile=True).read
        needed |= {column for name, column in named if name == table}
        needed |= build.rows.fixed_names() if isinstance(build.rows, Select) else set()
    if node:
        settings = {k: v for k, v in node.config.items() if k not in ("meta", "tags", "docs")}
        needed |= words_in(json.dumps(list(settings.values())))
        needed |= words_in_blocks(node.raw_code or "")
    return needed


def _incremental_patch(estate: Estate, shape: Shape) -> set[str]:
    """The words of the patch that makes the model incremental, which may need them."""
    patches = estate.shared(_rebuild_patches) if estate.has("estimator") else {}
    edits = patches[shape.subject].edits if shape.subject in patches else ()
    return words_in(" ".join(edit.text for edit in edits))


def _rebuild_patches(estate: Estate) -> dict[str, Patch]:
    return {draft.subject: draft.patch for draft in full_rebuild(estate) if draft.patch}


def _ever_scanned(estate: Estate) -> dict[str, set[str]]:
    """By every query of the ledger, since one outside the period advised on is still a reader."""
    db = Ledger(estate.settings.ledger_dir).connect()
    found = db.sql(sql_beside(__file__, "unread_columns")).fetchall()
    return {table: set(map(top_column, columns)) for table, columns in found}


def _patch(estate: Estate, build: Build, node: Node | None, dropped: list[str]) -> Patch:
    template = template_of(estate, build.shape)
    listed = build.rows.names_by_item() if isinstance(build.rows, Select) else []
    edits = drop_columns(template, listed, dropped)
    # By default, dbt fails on a column that an incremental table has and its model lacks.
    if node and _is_incremental(node) and node.config.get("on_schema_change") not in _FORGIVING:
        edits += set_config(template, {"on_schema_change": f'"{_FORGIVING[0]}"'})
    return Patch.of(*edits)


def _prove(
    estate: Estate, shape: Shape, node: Node | None, patch: Patch, kept: list[str]
) -> prove.Proof:
    if node:
        return prove_patch(estate, node, patch, columns=kept)
    [(file, text)] = patch.texts.items()
    before, after = (parse_statement(sql.lstrip("\ufeff")).query for sql in (file.text, text))
    return prove.prove(estate.settings, before, after, schema=shape.default_schema, columns=kept)

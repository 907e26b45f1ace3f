"""Everything that reads a table or depends on its columns: queries, views and dbt's children."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from lakebill.advice.estate import Estate
from lakebill.advice.shapes import Shape
from lakebill.advice.usage.names import Names, created_view, top_column, without_catalog, words_in
from lakebill.advice.usage.relations import EVERY, Column, Relation
from lakebill.dbt import Node
from lakebill.patching.jinja import blanked, tags_in

_READING = ("select", "insert", "update", "delete", "merge", "create_table_as", "script", None)
_PASSING_ON = ("view", "ephemeral")
_PLAIN_JINJA = ("ref", "source", "config", "this", "")


@dataclass
class Reader:
    """Its columns are the table's own, whatever views lie between. EVERY may be among them."""

    subject: str
    queries: int = 0  # none for a definition, or for a namesake of the table in another catalog
    read: set[str] = field(default_factory=set)
    filtered: set[str] = field(default_factory=set)
    joined: set[str] = field(default_factory=set)
    needed: set[str] = field(default_factory=set)  # it might fail or change without them


class Readers:
    def __init__(self, estate: Estate) -> None:
        self._estate, self.names = estate, Names(estate)
        self._scanning: dict[str, list[Shape]] = {}
        for table, shapes in estate.readers.items():
            self._scanning.setdefault(without_catalog(table), []).extend(shapes)
        self.of = cache(self._of)

    def _of(self, table: str) -> list[Reader]:
        """The statements that build a table are not among its readers."""
        node, readers = self._estate.node_of_table(table), list[Reader | None]()
        for shape in self._near(table):
            is_written = shape.output_table == table
            is_own = is_written and shape.statement_type not in ("update", "delete")
            if is_own or (node and shape.spender_id == node.node_id):
                continue
            if created_view(shape):
                readers.append(self._view(shape, table))
            elif shape.statement_type in _READING:
                readers.append(self._query(shape, table))
        readers += self._children(node, table) if node else ()
        return [reader for reader in readers if reader]

    def own_builds(self, table: str) -> list[Reader]:
        """The statements that read it as they write it, as a MERGE does."""
        writers = (shape for shape in self._estate.writers.get(table, ()) if table in shape.reads)
        return [reader for shape in writers if (reader := self._query(shape, table))]

    def _near(self, table: str) -> Iterable[Shape]:
        """The shapes that scanned it, or name it or a view of it."""
        near = dict.fromkeys(self._scanning.get(without_catalog(table), ()))
        searched, waiting = set[str](), [table]
        while waiting:
            searched.add(name := waiting.pop())
            near |= dict.fromkeys(found := self.names.mentioning(name))
            views = {*map(created_view, found), *self._dbt_views(name)}
            waiting += filter(None, views - searched)
        return near

    def _dbt_views(self, table: str) -> list[str | None]:
        node = self._estate.node_of_table(table)
        children = self._estate.project.children.get(node.node_id, ()) if node else ()
        return [child.table_name for child in children if child.materialized == "view"]

    def _query(self, shape: Shape, table: str) -> Reader | None:
        scans = {
            name: set(map(top_column, read.columns or ()))
            for name, read in shape.reads.items()
            if _is_same(name, table)
        }
        relation = self.names.of_shape(shape)
        reader = _traced(shape.subject, relation, table, queries=shape.queries)
        if not reader and not scans and (relation or shape.reads):
            return None
        # SQL that cannot be followed, or a view never seen, may name columns that no scan reads.
        reader = reader or Reader(shape.subject, needed={EVERY})
        reader.needed.update(*scans.values())
        if table in scans:
            reader.queries, reader.read = shape.queries, reader.read | scans[table]
        return reader

    def _view(self, shape: Shape, table: str) -> Reader | None:
        """Trino refuses a view whose * has changed, and only dbt's own are made again."""
        kept = [] if self._estate.node_of(shape) else [EVERY]
        subject = shape.subject if shape.kind else f"view {created_view(shape)}"
        reader = _traced(subject, self.names.of_shape(shape), table, kept)
        return reader and Reader(subject, needed=reader.needed)

    def _children(self, parent: Node, table: str) -> Iterator[Reader]:
        children = self._estate.project.children
        seen, waiting = set[str](), [*children.get(parent.node_id, ())]
        while waiting:
            if (child := waiting.pop()).node_id not in seen:
                seen.add(child.node_id)
                if child.materialized in _PASSING_ON:
                    waiting += children.get(child.node_id, ())
                yield Reader(f"{child.kind} {child.name}", needed=self._needed_by(child, table))

    def _needed_by(self, child: Node, table: str) -> set[str]:
        """Its file may be newer than what ran, and have branches that did not."""
        if child.test_metadata:
            named = words_in(json.dumps([child.test_metadata, child.config.get("where")]))
        else:
            named = words_in_blocks(child.raw_code or "")
        kept = [] if child.materialized in _PASSING_ON else [EVERY]
        if compiled := _traced("", self.names.of_node(child.node_id), table, kept):
            return compiled.needed | named
        if child.test_metadata and not child.test_metadata.get("namespace"):
            return named
        if not (code := child.raw_code):  # an exposure, or another project's model
            return {EVERY}
        tags = list(tags_in(code))
        has_macros = any(tag.kind == "{" and tag.word not in _PLAIN_JINJA for tag in tags)
        has_star = "*" in blanked(code, tags).replace("(*)", "")
        is_opaque = has_macros or (has_star and kept) or not tags  # no Jinja: a Python model
        has_run = child.node_id in self._estate.spenders
        return words_in(code) | ({EVERY} if is_opaque and not has_run else set())


def words_in_blocks(code: str) -> set[str]:
    """Those between a Jinja `if` or `for` and its end, which one run need not show."""
    tags = list(tags_in(code))
    ends = [*(tag.start for tag in tags[1:]), len(code)]
    blocks = (code[tag.start : end] for tag, end in zip(tags, ends, strict=False) if tag.inside)
    return words_in(" ".join(blocks))


def _traced(
    subject: str,
    relation: Relation | None,
    table: str,
    kept: Collection[str] = (EVERY,),
    queries: int = 0,
) -> Reader | None:
    def own(columns: set[Column]) -> set[str]:
        return {column for name, column in columns if name == table}

    if relation is None:
        return None
    try:
        named, run = relation.uses(kept, to_compile=True), relation.uses(kept)
    except RecursionError:
        return Reader(subject, needed={EVERY})
    if not any(_is_same(name, table) for name in named.tables):
        return None
    needed = {column for name, column in named.read if _is_same(name, table)}
    queries *= table in run.tables
    return Reader(subject, queries, own(run.read), own(run.filtered), own(run.joined), needed)


def _is_same(one: str, other: str) -> bool:
    return without_catalog(one) == without_catalog(other)

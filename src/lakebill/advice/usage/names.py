"""What the table names in an estate's SQL stand for, and which statements mention them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from lakebill.advice.estate import Estate
from lakebill.advice.shapes import Shape
from lakebill.advice.usage.relations import ByPosition, Relation, Table
from lakebill.advice.usage.statement import relation_of
from lakebill.sqltext.trees import full_name

_WORD = re.compile(r"\w+")
_BUILT_ASIDE = re.compile("__dbt_(?:tmp|backup).*")


def words_in(text: str | None) -> set[str]:
    return set(_WORD.findall((text or "").lower()))


def without_catalog(table: str) -> str:
    """Trino can offer one table under several catalogs, and a reader through any is a reader."""
    return table.partition(".")[2] or table


def top_column(scanned: str) -> str:
    """Trino lists a field of a row as `column.field`."""
    return scanned.lower().partition(".")[0]


def created_view(shape: Shape) -> str | None:
    tree = shape.tree if shape.statement_type in ("ddl", "other", None) else None
    is_view = isinstance(tree, exp.Create) and tree.kind == "VIEW"
    name = tree.this.find(exp.Table) if tree and is_view else None
    return name and full_name(name, shape.default_schema)


class Names:
    """Texts are searched for words, so that only those which could matter are parsed."""

    def __init__(self, estate: Estate) -> None:
        self._estate = estate
        self._mentions: dict[str, list[Shape]] = defaultdict(list)
        self._seen: dict[str, set[str]] = defaultdict(set)
        for shape in estate.shapes:
            for word in words_in(shape.sql):
                self._mentions[word].append(shape)
            for table, read in shape.reads.items():
                self._seen[table].update(map(top_column, read.columns or ()))
        self._relations: dict[str, Relation] = {}
        self.of_shape, self.of_node = cache(self._of_shape), cache(self._of_node)

    def mentioning(self, table: str) -> list[Shape]:
        word = max(words_in(table.rpartition(".")[2]), key=len, default="")
        return self._mentions.get(word, [])

    def columns_of(self, table: str) -> list[str] | None:
        """By the catalog, or else by the last statement that created it."""
        if self._estate.has("catalogs") and (files := self._estate.table(table)):
            return [field.name.lower() for field in files.schema.fields]
        writers = self._estate.writers.get(table, ())
        made = [shape for shape in writers if shape.statement_type == "create_table_as"]
        relation = self.of_shape(max(made, key=lambda shape: shape.ran_at)) if made else None
        with suppress(RecursionError):  # as when it was made from `SELECT *` of itself
            return list(relation.names) if relation and relation.names else None
        return None

    def _of_shape(self, shape: Shape) -> Relation | None:
        return self.of_tree(shape.tree, shape.default_schema)

    def _of_node(self, node_id: str) -> Relation | None:
        """As dbt last compiled it. `dbt parse` alone compiles nothing."""
        if not (code := self._estate.project.nodes[node_id].compiled_code):
            return None
        try:
            return self.of_tree(parse_one(code, dialect=self._estate.shapes[0].dialect), None)
        except (SqlglotError, RecursionError):
            return None

    def of_tree(self, tree: exp.Expr | None, schema: str | None) -> Relation | None:
        if tree is None:
            return None
        try:
            return relation_of(tree, lambda table: self._find(full_name(table, schema)))
        except RecursionError:
            return None

    def _find(self, name: str) -> Relation:
        if name not in self._relations:
            final = _BUILT_ASIDE.sub("", name)
            look_up = partial(self.columns_of, final)
            # The table stands in while its view is read, in case that view names itself.
            self._relations[name] = Table(final, self._seen.get(final, ()), look_up)
            self._relations[name] = next(self._views(name), self._relations[name])
        return self._relations[name]

    def _views(self, name: str) -> Iterator[Relation]:
        made = [shape for shape in self.mentioning(name) if created_view(shape) == name]
        for shape in sorted(made, key=lambda shape: shape.ran_at, reverse=True):
            if shape.tree and (view := self.of_shape(shape)):
                listed = [column.name.lower() for column in shape.tree.this.expressions]
                yield ByPosition(view, listed) if listed else view
        node = self._estate.node_of_table(name)
        if node and node.materialized == "view" and (view := self.of_node(node.node_id)):
            yield view

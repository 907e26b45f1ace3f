"""What the statement that builds a table would read if it wrote fewer columns."""

from collections.abc import Collection
from dataclasses import dataclass
from math import ceil

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.shapes import Shape
from lakebill.advice.usage.names import top_column
from lakebill.advice.usage.readers import Readers
from lakebill.advice.usage.relations import EVERY, Relation

_MEASURED_FILES = 200  # whose column sizes stand for the table's


@dataclass(frozen=True)
class Build:
    shape: Shape
    rows: Relation  # that it writes

    @classmethod
    def of(cls, estate: Estate, shape: Shape) -> "Build | None":
        """dbt inserts and merges from a view of the model. Others' statements list columns too."""
        names, tree = estate.shared(Readers).names, shape.tree
        if isinstance(tree, exp.Merge | exp.Insert) and estate.node_of(shape):
            source = tree.args.get("using") or tree.expression.find(exp.Table)
            rows = names.of_tree(source, shape.default_schema)
        else:
            rows = names.of_shape(shape) if isinstance(tree, exp.Create) else None
        return cls(shape, rows) if rows and rows.names else None

    def saved_bytes(self, estate: Estate, kept: Collection[str]) -> dict[str, float]:
        """Of each scan's measured bytes."""
        before, after = self.rows.uses(), self.rows.uses(kept)
        saved = {}
        for table, read in self.shape.reads.items():
            if table in before.tables and read.scanned_bytes and (table, EVERY) not in after.read:
                scanned = set(map(top_column, read.columns or ()))
                needed = {column for column in scanned if (table, column) in after.read}
                saved[table] = read.scanned_bytes * _share_saved(estate, table, scanned, needed)
        return {table: size for table, size in saved.items() if size > 0}


def _share_saved(estate: Estate, name: str, before: set[str], after: set[str]) -> float:
    """Nothing of a file that Trino reads whole, or of a column that lies between two it reads."""
    from lakebill.estimate.physical import SMALL_FILE_BYTES, Layout

    if before == after or not (table := estate.table(name)):
        return 0
    files, catalog = table.in_partitions({}), name.partition(".")[0]
    layouts = [Layout.of(f, table) for f in files[:: ceil(len(files) / _MEASURED_FILES) or 1]]
    small = estate.estimator.small_bytes(catalog) if estate.has("estimator") else SMALL_FILE_BYTES

    def size_bytes(columns: set[str]) -> float:
        ids = (field.field_id for field in table.schema.fields if field.name.lower() in columns)
        leaves = table.leaves_of(ids)
        return sum(layout.expected_bytes(leaves, small) for layout in layouts)

    return 1 - size_bytes(after) / whole if (whole := size_bytes(before)) else 0

"""What the statement that builds a table would read if it wrote fewer columns."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.shapes import Shape
from lakebill.advice.usage.names import top_column
from lakebill.advice.usage.readers import Readers
from lakebill.advice.usage.relations import EVERY, Relation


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
        from lakebill.advice.layout.whole_scans import scan_bytes

        before, after, saved = self.rows.uses(), self.rows.uses(kept), {}
        for table, read in self.shape.reads.items():
            scanned = set(map(top_column, read.columns or ()))
            needed = {name for name in scanned if {(table, name), (table, EVERY)} & after.read}
            if table in before.tables and needed != scanned:
                whole, part = (scan_bytes(estate, table, columns) for columns in (scanned, needed))
                if read.scanned_bytes and whole and part and part < whole:
                    saved[table] = read.scanned_bytes * (1 - part / whole)
        return saved

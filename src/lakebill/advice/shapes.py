"""A shape is one statement of one spender, whatever its literals. Rules reason about shapes."""

import logging
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from lakebill.advice.workload import Change, Workload
from lakebill.files import sql_beside
from lakebill.sqltext.statement import MAX_CHARACTERS

# It would warn of each statement that it cannot parse, with the literals.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Read:
    """One query's scans of one table. Only Trino says how many bytes and which columns."""

    scanned_bytes: int | None
    scanned_rows: int | None
    columns: list[str] | None


@dataclass(frozen=True, eq=False)
class Shape:
    id: int  # `work.shape`
    shape_id: str | None  # as `top --by shape` has it; several spenders may share one
    source: str
    statement_type: str | None
    default_schema: str | None
    output_table: str | None
    kind: str | None
    name: str | None
    spender_id: str | None  # of dbt's statements, the node's id
    model_id: str | None  # project.model, of a model's statements and of its tests'
    environment: str | None
    tool: str | None
    team: str | None
    owner: str | None
    user_name: str | None
    queries: int  # in the ledger
    runs_per_month: float
    monthly_cost: Decimal | None
    has_stopped: bool  # before the end of an observed period
    # One example, as measured: neither masked nor scaled.
    query_id: str
    ran_at: datetime
    state: str | None
    sql: str | None
    scanned_bytes: int | None
    cpu_seconds: float | None
    reads: dict[str, Read]  # by catalog.schema.table

    @property
    def subject(self) -> str:
        """What a finding calls it: `tile weekly_sales`, or `shape 3fa9c01b77e2`."""
        return f"{self.kind} {self.name}" if self.kind else f"shape {self.shape_id}"

    @property
    def is_maintenance(self) -> bool:
        """DDL, a compaction and the like, which neither ask for rows nor bring new ones."""
        return self.statement_type in ("ddl", "other")

    @property
    def dialect(self) -> str:
        return "bigquery" if self.source == "bigquery" else "trino"

    @cached_property
    def tree(self) -> exp.Expr | None:
        """None if sqlglot cannot parse it. Every rule sees this one tree: copy it to change it."""
        if not self.sql or len(self.sql) > MAX_CHARACTERS:
            return None
        try:
            tree = sqlglot.parse_one(self.sql, dialect=self.dialect)
        except (SqlglotError, RecursionError):
            return None
        return None if isinstance(tree, exp.Command) else tree


def read_shapes(workload: Workload) -> list[Shape]:
    """Costliest first."""
    until = None if workload.month else workload.last_at
    rows = workload.fetch(sql_beside(__file__, "shapes"), until=until)
    costs = workload.monthly_costs([Change(row["id"]) for row in rows])
    for row in rows:
        row["reads"] = {table: Read(*figures) for table, *figures in row["reads"] or ()}
    shapes = [Shape(**row, monthly_cost=costs[Change(row["id"])]) for row in rows]
    return sorted(shapes, key=lambda shape: (-(shape.monthly_cost or 0), shape.subject, shape.id))

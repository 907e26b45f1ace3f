"""What a query's text says: the tables that it names, and why it might answer differently twice.

Changes are made to the text, at the places that sqlglot finds, so Trino runs what the user wrote.
"""

from bisect import bisect_left
from collections.abc import Iterator

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import ParseError

from lakebill.errors import LakebillError
from lakebill.prove.result import UnprovableError
from lakebill.sqltext.statement import Edit, Statement, parse_statement
from lakebill.sqltext.trees import TIMES_OF_DAY

_RANDOM = (exp.Rand, exp.Uuid, exp.Shuffle, exp.TableSample)
_ORDER_DEPENDENT = (exp.ArrayAgg, exp.AnyValue, exp.RowNumber, exp.ArgMax, exp.ArgMin, exp.Limit)


class WouldWriteError(LakebillError):
    """A proof only reads."""


class Query(Statement):
    def __init__(self, sql: str) -> None:
        statement = parse_statement(sql)
        super().__init__(statement.text, statement.tokens)
        match [token.text.upper() for token in self.tokens[:3]]:
            case ["WITH", "FUNCTION" | "SESSION" as clause, third] if third not in ("AS", "("):
                raise UnprovableError(f"Trino cannot put a WITH {clause} query inside another.")
        try:
            self._tree = sqlglot.parse_one(self.text, dialect="trino")
        except ParseError as error:
            line = next((f" line {found['line']} of" for found in error.errors), "")
            raise UnprovableError(
                f"sqlglot cannot read{line} the SQL, so its tables cannot be pinned."
            ) from None
        except RecursionError:
            raise UnprovableError("The SQL is nested too deeply to be pinned.") from None
        for call in self._tree.find_all(exp.Anonymous):
            if call.name.lower() == "table" and (name := _foreign_function(call)):
                raise WouldWriteError(
                    f"The table function {name} hands its text to another system, where it could "
                    "write, so nothing was run. Name that system's tables instead."
                )

    def tables(self) -> list[exp.Table]:
        """Those that are read as they are now: no CTE, and none with a version of its own."""
        return [
            table
            for table in self._tree.find_all(exp.Table)
            if isinstance(table.this, exp.Identifier)
            and not (table.args.get("version") or _is_cte(table))
        ]

    def require_repeatable(self) -> None:
        for node in self._tree.walk():
            # In a filter the time only chooses rows, and can be stopped like the snapshots.
            is_time = isinstance(node, TIMES_OF_DAY)
            if isinstance(node, _RANDOM) or (
                is_time and not node.find_ancestor(exp.Where, exp.Having, exp.Join)
            ):
                name = node.sql("trino").partition("(")[0].strip().lower()
                raise UnprovableError(f"{name} is volatile: each run has another answer.")
            if isinstance(node, exp.Limit | exp.Fetch | exp.Offset) and _keeps_any_rows(node):
                raise UnprovableError(
                    f"{node.key.upper()} with no ORDER BY keeps any rows that Trino likes. Add one."
                )

    def depends_on_order(self) -> bool:
        return self._tree.find(*_ORDER_DEPENDENT) is not None

    def long_references(self, table_name: str) -> Iterator[tuple[int, int]]:
        """The `schema.` of each column that is written `schema.table.column`."""
        for column in self._tree.find_all(exp.Column):
            if column.db and column.table.lower() == table_name:
                yield column.parts[0].meta["start"], column.args["table"].meta["start"]

    def replacing(self, table: exp.Table, source: str) -> Edit:
        start, end = table.parts[0].meta["start"], table.parts[-1].meta["end"] + 1
        previous = self.tokens[bisect_left(self.tokens, start, key=lambda token: token.start) - 1]
        if previous.token_type is TokenType.TABLE:  # short for SELECT * FROM
            return previous.start, end, f"SELECT * FROM {source}"
        return start, end, source


def _foreign_function(call: exp.Anonymous) -> str | None:
    """Trino's own table functions only read. A connector's may do anything."""
    function = call.expressions[0] if call.expressions else None
    if isinstance(function, exp.Dot) and isinstance(function.expression, exp.Func):
        return function.sql("trino").partition("(")[0]
    is_foreign = isinstance(function, exp.Anonymous) and function.name.lower() != "exclude_columns"
    return function.name if function and is_foreign else None


def _is_cte(table: exp.Table) -> bool:
    """A CTE is seen by its query and by later CTEs, and by itself only if it is recursive."""
    node: exp.Expr = table
    while not table.db and (parent := node.parent):
        seen = []
        if isinstance(parent, exp.With):
            seen = parent.expressions[: None if parent.recursive else node.index]
        elif (clause := parent.args.get("with_")) and clause is not node:
            seen = clause.expressions
        if table.name.lower() in (cte.alias.lower() for cte in seen):
            return True
        node = parent
    return False


def _keeps_any_rows(limit: exp.Expr) -> bool:
    query = limit.parent
    is_harmless = limit.text("expression").upper() in ("0", "ALL")
    return bool(
        query
        and not (is_harmless or query.args.get("order") or isinstance(query.parent, exp.Exists))
    )

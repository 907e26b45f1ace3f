"""Whether an attendee's query gives the starter's answer, on the data and on other data."""

from collections.abc import Mapping

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from lakebill import prove
from lakebill.connections.trino import Trino
from lakebill.errors import LakebillError
from lakebill.prove.rows import ColumnsDifferError


def difference(trino: Trino, before_sql: str, after_sql: str, vary: Mapping[str, str]) -> str:
    """What differs, or nothing. `vary` maps tables to a predicate for the rows that they keep."""
    if differs := _difference(trino, before_sql, after_sql):
        return differs
    if vary and _difference(trino, on_fewer_rows(before_sql, vary), on_fewer_rows(after_sql, vary)):
        return (
            f"It is right for today's rows only: with some of {', '.join(vary)} taken away, the "
            "answers part. Work the answer out from the data."
        )
    return ""


def on_fewer_rows(sql: str, predicates: Mapping[str, str]) -> str:
    try:
        query = sqlglot.parse_one(sql, dialect="trino")
    except SqlglotError as error:
        raise LakebillError("The check cannot parse this query. Write it more plainly.") from error
    for table in list(query.find_all(exp.Table)):
        if predicate := predicates.get(table.name.lower()):
            unaliased = exp.table_(table.this, table.args.get("db"), table.args.get("catalog"))
            kept = exp.select("*").from_(unaliased).where(predicate, dialect="trino")
            table.replace(kept.subquery(table.alias_or_name))
    return query.sql(dialect="trino")


def _difference(trino: Trino, before_sql: str, after_sql: str) -> str:
    try:
        rows = prove.compare(trino, before_sql, after_sql)
    except ColumnsDifferError as error:
        return str(error)
    if rows.same:
        return ""
    lines = [f"The rows differ. There are {rows.after_rows:,}, and {rows.before_rows:,} expected."]
    for side, heading in (("before", "One that is missing"), ("after", "One that is wrong")):
        if row := next((row for row in rows.sample if row.side == side), None):
            values = zip(rows.columns, row.values, strict=True)
            lines.append(f"{heading}: {', '.join(f'{name} {value}' for name, value in values)}")
    return "\n".join(lines)

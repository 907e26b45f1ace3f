"""Whether an attendee's query gives the starter's answer, on the data and on other data."""

from collections.abc import Mapping

from lakebill import prove
from lakebill.connections.trino import Trino
from lakebill.prove.query import Query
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
    query = Query(sql)
    edits = []
    for table in query.tables():
        if predicate := predicates.get(table.name.lower()):
            start, end = table.parts[0].meta["start"], table.parts[-1].meta["end"] + 1
            alias = "" if table.alias else f" AS {table.name}"
            kept = f"(SELECT * FROM {query.text[start:end]} WHERE {predicate}){alias}"
            edits.append((start, end, kept))
    return query.edited(edits)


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

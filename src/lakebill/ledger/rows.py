"""A query's rows, by column name."""

from typing import Any

import duckdb


def fetch_rows(
    db: duckdb.DuckDBPyConnection, sql: str, **parameters: object
) -> list[dict[str, Any]]:
    found = db.execute(sql, parameters)
    columns = [column[0] for column in found.description]
    return [dict(zip(columns, row, strict=True)) for row in found.fetchall()]

"""Parsed SQL: which parts ask the time, and what its names mean."""

from sqlglot import exp

TIMES_OF_DAY = (
    *(exp.CurrentTimestamp, exp.CurrentDatetime, exp.CurrentTime),
    *(exp.Localtimestamp, exp.Localtime),
)
CLOCKS = (exp.CurrentDate, *TIMES_OF_DAY)


def full_name(table: exp.Table, default_schema: str | None) -> str:
    """In lower case. `default_schema` is CATALOG.SCHEMA, for the parts that the name leaves out."""
    written = [part.name for part in table.parts]
    assumed = default_schema.split(".")[: max(3 - len(written), 0)] if default_schema else []
    return ".".join([*assumed, *written]).lower()


def column_sql(name: str) -> str:
    """Quoted only if it has to be."""
    return exp.to_identifier(name).sql("trino")

"""The column-usage map as text."""

from lakebill.advice.usage.column_map import ColumnMap, ColumnUsage, TableUsage
from lakebill.terminal import print_table, say
from lakebill.units import UNKNOWN, format_bytes, format_count, format_names

_NAMED = 3


def print_tables(found: ColumnMap) -> None:
    headers = ["table", "queries", "scanned", "columns", "most filtered by", "unread"]
    print_table(headers, map(_table_row, found.tables), text_columns=(0, 4, 5))
    _print_notes(found)


def print_columns(found: ColumnMap) -> None:
    for at, table in enumerate(found.tables):
        queries = "one query" if table.queries == 1 else f"{table.queries:,} queries"
        say("\n" * bool(at) + f"{table.name}: read by {queries}")
        headers = ["column", "stored", "read", "filtered", "joined", "by"]
        print_table(headers, map(_column_row, table.columns), text_columns=(0, 5))
    _print_notes(found)


def _table_row(table: TableUsage) -> list[str]:
    filtered = sorted(table.columns, key=lambda column: -column.filter_queries)
    unread = _some([column.name for column in table.columns if column.status == "unread"])
    return [
        table.name,
        format_count(table.queries),
        format_bytes(table.scanned_bytes),
        format_count(len(table.columns) if table.lists_every_column else None),
        ", ".join(column.name for column in filtered[:2] if column.filter_queries),
        unread if table.lists_every_column else UNKNOWN,
    ]


def _column_row(column: ColumnUsage) -> list[str]:
    readers = _some([reader.name for reader in column.readers if reader.queries])
    referring = _some([reader.name for reader in column.readers])
    counts = (column.read_queries, column.filter_queries, column.join_queries)
    return [
        column.name,
        format_bytes(column.stored_bytes),
        *map(format_count, counts),
        readers or (f"nothing, but {referring} may need it" if referring else "nothing"),
    ]


def _some(names: list[str]) -> str:
    return format_names(names, _NAMED)


def _print_notes(found: ColumnMap) -> None:
    say()
    days = f"{found.days:,} days" if found.days > 1 else "one day"
    basis = found.basis.capitalize()
    say(f"{basis} over {days} of recorded queries. A table's own builds are not its readers.")
    if not all(table.lists_every_column for table in found.tables):
        say("A column that nothing names is listed only if the Iceberg catalog has its table.")
    if found.tables_left_out:
        say(f"Left out: {found.tables_left_out:,} tables that were read less (--limit).")

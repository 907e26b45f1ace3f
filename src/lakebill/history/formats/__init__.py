"""The formats of query history, and how to tell them apart.

A format is one SQL file that maps a record `r` to the ledger's columns, and the fields it reads:
a JSON file of their types for a nested document, or `columns` for a table's rows.
"""

import json
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from lakebill.exports import fold
from lakebill.files import sql_beside

# The APIs that list history put a page's records under these keys.
PAGE_KEYS = ("jobs", "QueryExecutions", "UnprocessedQueryExecutionIds")
NOT_HISTORY = "not a Trino event or query, a BigQuery job or an Athena execution"

_MYSQL_ESCAPES = {r"\n": "\n", r"\t": "\t", r"\\": "\\"}


@dataclass(frozen=True, eq=False)
class Format:
    name: str
    source: str
    marks: tuple[str, ...]  # fields that only its records have together
    columns: Mapping[str, type] = field(default_factory=dict)
    wrapper: str | None = None  # the field that holds the document

    @property
    def sql(self) -> str:
        return sql_beside(__file__, self.name)

    @property
    def macros_sql(self) -> str:
        """What the formats of its source share."""
        has_shared = Path(__file__).with_name(f"{self.source}.sql").exists()
        return sql_beside(__file__, self.source) if has_shared else ""

    @property
    def types(self) -> Any:
        """Its fields, as `json_transform` takes them."""
        if self.columns:
            return dict.fromkeys(self.columns, "VARCHAR")
        return json.loads(Path(__file__).with_name(f"{self.name}.json").read_bytes())

    @property
    def record_sql(self) -> str:
        """SQL for a struct of its fields in the text `document`, null if that is not JSON."""
        types = {self.wrapper: self.types} if self.wrapper else self.types
        record = f"try(json_transform(document, '{json.dumps(types)}'))"
        return f"{record}['{self.wrapper}']" if self.wrapper else record


def _columns(names_by_type: Mapping[type, str]) -> dict[str, type]:
    return {name: kind for kind, names in names_by_type.items() for name in names.split()}


TRINO_MYSQL = Format(
    "trino_mysql",
    "trino",
    marks=("query_id", "query_state"),
    columns=_columns(
        {
            str: """query_id query_state query prepared_query query_type update_type error_code user
                source client_info client_tags_json resource_group_id server_version catalog schema
                inputs_json output_json operator_summaries_json""",
            int: """cpu_time_millis wall_time_millis queued_time_millis physical_input_bytes
                physical_input_rows written_bytes output_bytes output_rows peak_memory_bytes""",
            datetime: "create_time",
        }
    ),
)
BIGQUERY_JOBS = Format(
    "bigquery_jobs",
    "bigquery",
    marks=("job_id", "creation_time"),
    columns=_columns(
        {
            str: """job_id parent_job_id project_id job_type statement_type state query user_email
                principal_subject reservation_id edition labels referenced_tables
                destination_table error_result error_result_reason""",
            int: "total_bytes_processed total_bytes_billed total_slot_ms",
            datetime: "creation_time start_time end_time",
            bool: "cache_hit",
        }
    ),
)
TABLES = (TRINO_MYSQL, BIGQUERY_JOBS)
TABLE_COLUMNS = {name: kind for table in TABLES for name, kind in table.columns.items()}

TRINO_EVENT = Format("trino_event", "trino", marks=("metadata", "createTime"))
DOCUMENTS = (
    TRINO_EVENT,
    Format("trino_event", "trino", marks=("metadata", "statistics")),
    Format("trino_event", "trino", marks=("eventPayload",), wrapper="eventPayload"),
    Format("trino_query", "trino", marks=("queryId", "queryStats")),
    Format("bigquery_job", "bigquery", marks=("jobReference",)),
    Format("athena_execution", "athena", marks=("QueryExecutionId",)),
    Format("athena_execution", "athena", marks=("QueryExecution",), wrapper="QueryExecution"),
)


def table_with(names: Set[str]) -> Format | None:
    """The format of the table that has these folded column names."""
    return next((table for table in TABLES if names >= set(map(fold, table.marks))), None)


def recognise(record: Mapping[str, Any]) -> Format:
    """Raises ValueError, saying what the record is instead."""
    statistics = record.get("queryStats")
    if (
        isinstance(statistics, dict)
        and "rawInputDataSize" in statistics
        and "physicalInputDataSize" not in statistics
    ):
        raise ValueError("PrestoDB's query JSON, not Trino's: it does not say what was scanned")
    if "QueryExecutionId" in record and "ErrorCode" in record:
        raise ValueError(f"Athena left {record['QueryExecutionId']} unprocessed. Ask for it again")
    for document in DOCUMENTS:
        if all(mark in record for mark in document.marks):
            return document
    if table := table_with(set(map(fold, record))):
        return table
    raise ValueError(NOT_HISTORY)


def unescape_mysql(row: Mapping[str, str]) -> dict[str, str]:
    """`mysql --batch` separates cells by tabs, and in place of quoting them writes escapes."""
    return {
        name: cell if "\n" in cell else re.sub(r"\\[nt\\]", lambda m: _MYSQL_ESCAPES[m[0]], cell)
        for name, cell in row.items()
    }

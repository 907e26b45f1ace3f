"""The ledger's tables. Times are UTC with no zone attached, and null is unknown, never zero."""

from dataclasses import dataclass

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Table:
    name: str
    key: tuple[str, ...]
    dated_by: str  # its day names the file that holds the row
    columns: dict[str, str]

    @property
    def typed_columns(self) -> str:
        return ", ".join(f'"{name}"::{kind} AS "{name}"' for name, kind in self.columns.items())

    @property
    def no_rows(self) -> str:
        """SQL for this table's columns and types, with no rows."""
        columns = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in self.columns.items())
        return f"SELECT {columns} LIMIT 0"


RUNS = Table(
    name="runs",
    key=("run_id",),
    dated_by="started_at",
    columns={
        "run_id": "VARCHAR",
        "name": "VARCHAR",
        "started_at": "TIMESTAMP",
        "wall_seconds": "DOUBLE",
        "succeeded": "BOOLEAN",
        # The store's own counters, which also see writers that bypass the engine.
        "store_read_bytes": "BIGINT",
        "store_written_bytes": "BIGINT",
    },
)

QUERIES = Table(
    name="queries",
    key=("source", "query_id"),
    dated_by="created_at",
    columns={
        "source": "VARCHAR",  # trino, bigquery or athena
        "query_id": "VARCHAR",
        "run_id": "VARCHAR",
        "script_id": "VARCHAR",  # the BigQuery script that this statement was part of
        "created_at": "TIMESTAMP",
        "state": "VARCHAR",  # finished, failed or cancelled
        "error_code": "VARCHAR",
        # select, insert, update, delete, merge, create_table_as, ddl or other;
        # on BigQuery also load, copy, extract, and script for one whose statements are absent
        "statement_type": "VARCHAR",
        "query_text": "VARCHAR",  # credentials removed
        "user_name": "VARCHAR",
        "client": "VARCHAR",  # Trino's X-Trino-Source
        "client_info": "VARCHAR",
        "tags": "VARCHAR[]",  # client tags; BigQuery labels as key=value
        "pool": "VARCHAR",  # resource group, reservation or workgroup
        "engine_version": "VARCHAR",
        "default_schema": "VARCHAR",  # catalog.schema
        "output_table": "VARCHAR",  # catalog.schema.table
        "cache_hit": "BOOLEAN",
        "scanned_bytes": "BIGINT",  # physical, except on BigQuery, which reports logical
        "scanned_rows": "BIGINT",
        "logical_bytes": "BIGINT",  # modelled by BigQuery's rules; no import fills it
        "table_count": "INTEGER",  # tables read
        "vendor_billed_bytes": "BIGINT",
        "written_bytes": "BIGINT",  # as stored
        "output_bytes": "BIGINT",
        "output_rows": "BIGINT",
        "spilled_bytes": "BIGINT",
        "peak_memory_bytes": "BIGINT",
        "cpu_seconds": "DOUBLE",  # slot time on BigQuery
        "wall_seconds": "DOUBLE",  # includes the time queued
        "queued_seconds": "DOUBLE",
        # Files written before these three were added lack them, and read as null.
        "joined_rows": "BIGINT",  # the most that any one join put out
        # CPU time in the stage where the two are furthest apart: the median or mean, and the most.
        "typical_task_seconds": "DOUBLE",
        "slowest_task_seconds": "DOUBLE",
    },
)

# One row for each query and table that it read.
SCANS = Table(
    name="scans",
    key=("source", "query_id", "table_name"),
    dated_by="created_at",
    columns={
        "source": "VARCHAR",
        "query_id": "VARCHAR",
        "table_name": "VARCHAR",  # catalog.schema.table
        "created_at": "TIMESTAMP",
        "column_names": "VARCHAR[]",
        "scanned_bytes": "BIGINT",
        "scanned_rows": "BIGINT",
    },
)

OPERATIONS = ("GET", "PUT", "LIST", "DELETE")  # as S3 bills them

# Object-store requests. The two meters overlap: `counter` rows are a run's whole total, and
# `trace` rows are the part of all traffic that the engine accounts for.
REQUESTS = Table(
    name="requests",
    key=("meter", "request_id"),
    dated_by="made_at",
    columns={
        "meter": "VARCHAR",
        "request_id": "VARCHAR",
        "made_at": "TIMESTAMP",
        "run_id": "VARCHAR",
        "query_id": "VARCHAR",
        "table_name": "VARCHAR",
        "operation": "VARCHAR",  # one of OPERATIONS
        "requests": "BIGINT",
    },
)

# One row for each storage audit, class of object, table and tier.
STORAGE = Table(
    name="storage",
    key=("audit_id", "class", "namespace", "table_name", "tier"),
    dated_by="audited_at",
    columns={
        "audit_id": "VARCHAR",
        "audited_at": "TIMESTAMP",
        "prefix": "VARCHAR",
        "class": "VARCHAR",  # current, history, metadata, orphan, ownerless, raw, other, ...
        "namespace": "VARCHAR",
        "table_name": "VARCHAR",
        "tier": "VARCHAR",  # the store's storage class, such as STANDARD
        "objects": "BIGINT",
        "size_bytes": "BIGINT",
    },
)

# Times when polling a coordinator is known to have missed queries.
GAPS = Table(
    name="gaps",
    key=("coordinator", "last_poll_at"),
    dated_by="last_poll_at",
    columns={
        "coordinator": "VARCHAR",
        "last_poll_at": "TIMESTAMP",
        "noticed_at": "TIMESTAMP",
        "missed_queries": "BIGINT",
    },
)

TABLES = {table.name: table for table in (RUNS, QUERIES, SCANS, REQUESTS, STORAGE, GAPS)}

"""The lab's servers: SeaweedFS, an Iceberg catalog and Trino, under Compose or as processes."""

from lakebill.stack.health import ServiceStatus
from lakebill.stack.lifecycle import (
    Status,
    disk_bytes,
    down,
    exists,
    memory_bytes,
    reset,
    status,
    up,
    vacuum,
)
from lakebill.stack.sources import write_lab
from lakebill.stack.watch import watching

__all__ = [
    "ServiceStatus",
    "Status",
    "disk_bytes",
    "down",
    "exists",
    "memory_bytes",
    "reset",
    "status",
    "up",
    "vacuum",
    "watching",
    "write_lab",
]

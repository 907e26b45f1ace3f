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
from lakebill.stack.preflight import check_disk
from lakebill.stack.sources import write_lab

__all__ = [
    "ServiceStatus",
    "Status",
    "check_disk",
    "disk_bytes",
    "down",
    "exists",
    "memory_bytes",
    "reset",
    "status",
    "up",
    "vacuum",
    "write_lab",
]

"""What one run spent, from the ledger."""

from dataclasses import dataclass

from lakebill.errors import LakebillError
from lakebill.files import sql_beside
from lakebill.ledger import Ledger, fetch_rows
from lakebill.ledger.tables import OPERATIONS


@dataclass(frozen=True)
class Totals:
    """All measured. None is unknown."""

    run_id: str
    name: str
    succeeded: bool
    wall_seconds: float
    queries: int
    cpu_seconds: float | None
    scanned_bytes: int | None
    written_bytes: int | None
    requests: dict[str, int] | None  # by operation
    request_meter: str | None  # counter or trace
    store_read_bytes: int | None
    store_written_bytes: int | None


@dataclass(frozen=True)
class RequestLine:
    made_by: str  # query, worker_pools, other_queries or remainder
    query_id: str | None
    table_name: str | None
    requests: dict[str, int]  # by operation


def totals(ledger: Ledger, run_id: str) -> Totals:
    found = fetch_rows(ledger.connect(), sql_beside(__file__, "totals"), run_id=run_id)
    if not found:
        raise LakebillError(f"The ledger in {ledger.folder} has no run {run_id!r}.")
    [values] = found
    if counted := values["requests"]:
        values["requests"] = {operation: counted.get(operation, 0) for operation in OPERATIONS}
    return Totals(**values)


def reconcile(ledger: Ledger, run_id: str) -> list[RequestLine]:
    """Call `await_requests` first, or requests whose spans are on their way pass as remainder."""
    lines: dict[tuple[str, str | None, str | None], dict[str, int]] = {}
    rows = (
        ledger.connect().execute(sql_beside(__file__, "reconcile"), {"run_id": run_id}).fetchall()
    )
    for made_by, query_id, table_name, operation, count in rows:
        line = lines.setdefault((made_by, query_id, table_name), dict.fromkeys(OPERATIONS, 0))
        line[operation] = count
    return [RequestLine(*whose, requests) for whose, requests in lines.items()]

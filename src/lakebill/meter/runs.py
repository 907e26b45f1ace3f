"""Recording a named run: the queries that carry its tag, and the store's counters around it."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime

from lakebill import history
from lakebill.connections.coordinator import Coordinator
from lakebill.connections.trino import Trino
from lakebill.errors import LakebillError
from lakebill.ledger import Ledger
from lakebill.meter.counters import Reading, Traffic, read_counters
from lakebill.meter.row_changes import ROW_CHANGES, fill_written_bytes
from lakebill.meter.watcher import Watcher
from lakebill.settings import Settings
from lakebill.terminal import progress
from lakebill.units import utc_now

RUN_VARIABLE = "LAKEBILL_RUN"

_NO_QUERY = """\
No query reached the Trino at {address} during the run, as when dbt selects no model. If the \
command sent one, check that it uses this Trino, and that `lakebill status` finds no grant \
missing."""
_NO_TAG = f"""\
No query carried the run's tag, so none was recorded. The client must send the value of \
{RUN_VARIABLE} as a Trino client tag.
  dbt, in the target in profiles.yml:  client_tags: ["{{{{ env_var('{RUN_VARIABLE}', 'dbt') }}}}"]
  Trino's command line:                --client-tags "${RUN_VARIABLE}"
  Python:                              connect(..., client_tags=[os.environ["{RUN_VARIABLE}"]])
If it does, check that it sent a query to the Trino at {{address}}, and that `lakebill status` \
finds no grant missing."""


@dataclass
class Run:
    id: str
    name: str
    started_at: datetime
    succeeded: bool = True  # an exception clears it, and so may the caller

    @property
    def tag(self) -> str:
        """The client tag that makes a query part of this run."""
        return f"{history.RUN_TAG}={self.id}"


@contextmanager
def record(settings: Settings, name: str, expect_queries: bool = True) -> Iterator[Run]:
    """Record the block as a run, whether or not it succeeds. It needs no collector."""
    ledger = Ledger(settings.ledger_dir)
    ledger.days("runs")  # each refusal comes before the work, not after it
    now = utc_now()
    run = Run(f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}", name, now)
    uses_trino = expect_queries or settings.trino_url
    watcher = Watcher(Coordinator(settings), ledger, run.tag) if uses_trino else None
    counters = read_counters(settings.store_metrics_url) if settings.store_metrics_url else None

    if watcher:
        watcher.start()
    run.started_at = utc_now()
    started = time.perf_counter()
    try:
        yield run
    except BaseException:
        run.succeeded = False
        with suppress(LakebillError):  # the block's own failure is the one to report
            _close(settings, run, time.perf_counter() - started, watcher, counters)
        raise
    _close(settings, run, time.perf_counter() - started, watcher, counters)
    if watcher and expect_queries and not watcher.own:
        reason = _NO_TAG if watcher.others else _NO_QUERY
        reason = reason.replace("{address}", watcher.coordinator.address)
        if run.succeeded:
            raise LakebillError(reason)
        progress(reason)  # its own failure comes first, but it may well have spent something


def _close(
    settings: Settings,
    run: Run,
    wall_seconds: float,
    watcher: Watcher | None,
    counters: Reading | None,
) -> None:
    ledger = Ledger(settings.ledger_dir)
    traffic, complete = None, False
    try:
        if watcher:
            watcher.finish()
        if counters and settings.store_metrics_url:
            traffic = read_counters(settings.store_metrics_url).since(counters)
        complete = True
    finally:
        if watcher:
            watcher.save()
        shared = bool(watcher and watcher.others)
        if traffic:
            _save_requests(ledger, run, traffic, "shared_counter" if shared else "counter")
        own_traffic = None if shared else traffic
        row = {
            "run_id": run.id,
            "name": run.name,
            "started_at": run.started_at,
            "wall_seconds": wall_seconds,
            "succeeded": run.succeeded and complete,
            "store_read_bytes": own_traffic and own_traffic.read_bytes,
            "store_written_bytes": own_traffic and own_traffic.written_bytes,
        }
        ledger.add("runs", [row])
    # Last, since it costs requests of its own.
    if watcher and any(query.kind in ROW_CHANGES for query in watcher.own.values()):
        fill_written_bytes(Trino(settings), ledger, run.id)


def _save_requests(ledger: Ledger, run: Run, traffic: Traffic, meter: str) -> None:
    of_run = {"meter": meter, "made_at": run.started_at, "run_id": run.id}
    ledger.add(
        "requests",
        (
            of_run | {"request_id": f"{run.id}:{name}", "operation": name, "requests": count}
            for name, count in traffic.requests.items()
        ),
    )

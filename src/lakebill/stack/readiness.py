"""From launched servers to a lab where a query can run."""

import time
from collections.abc import Callable

from lakebill.errors import LakebillError
from lakebill.stack import catalog, config, health, store
from lakebill.stack.runtime import Progress, Runtime
from lakebill.stack.site import CATALOG, Site

# It reaches the catalog, and its aggregation needs a worker, which joins after Trino has started.
READY_QUERY = (
    f"SELECT schema_name, count(*) FROM {CATALOG}.information_schema.schemata GROUP BY schema_name"
)
JOINED_QUERY = """
    SELECT if(count(*) = 2, true, fail('the coordinator does not see it'))
    FROM system.runtime.nodes WHERE state = 'active'"""
COLLECTOR_SECONDS = 15


def make_ready(site: Site, runtime: Runtime, progress: Progress) -> None:
    """Set up each server as it comes to answer, while the slower ones are still starting."""
    from lakebill.connections.trino import Trino

    started = time.monotonic()
    seconds = site.settings.stack.start_timeout_seconds
    if site.polaris is None:
        catalog.create_sqlite_catalog(site)
    _wait_for(site, runtime, "seaweedfs", seconds, lambda: store.ensure_writable_bucket(site))
    if site.polaris:
        if "polaris" in runtime.services:
            _wait_for(site, runtime, "polaris", seconds)
        catalog.create_polaris_catalog(site, site.polaris)
    progress("Waiting for Trino")
    connected = site.settings.model_copy(update={"trino_url": config.trino_url(site)})
    _wait_for(site, runtime, "trino", seconds, lambda: Trino(connected).run(READY_QUERY))
    if "worker" in runtime.services:
        _wait_for(site, runtime, "worker", seconds, lambda: Trino(connected).run(JOINED_QUERY))
    try:
        _wait_for(site, runtime, "collector", COLLECTOR_SECONDS)
    except LakebillError as error:
        progress("Warning: going on without the collector, so no query gets its own request count.")
        progress(str(error))
    progress(f"Ready in {time.monotonic() - started:.0f} s")


def _wait_for(
    site: Site,
    runtime: Runtime,
    service: str,
    seconds: int,
    first_use: Callable[[], object] = lambda: None,
) -> None:
    """Fails at once if a server that the lab cannot do without has died."""
    deadline = time.monotonic() + seconds
    while True:
        failure = None
        try:
            if health.answers(site, service):
                first_use()
                return
        except Exception as error:  # a server that has just started fails in many ways
            failure = error
        processes = runtime.processes()
        for name, process in processes.items():
            if not process.running and (name == service or name != "collector"):
                raise LakebillError(health.diagnose(site, runtime, name, process).problem)
        if time.monotonic() > deadline:
            raise LakebillError(
                health.diagnose(site, runtime, service, processes[service]).problem
                or f"{service} answers, but was not ready in {seconds} s: {failure}. "
                f"The log: {runtime.log_hint(service)}"
            ) from failure
        time.sleep(0.25)

"""Whether each server answers, and if not, why. No check here moves a meter."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

import httpx

from lakebill.stack.runtime import Process, Runtime
from lakebill.stack.site import TRINO_NODES, Site

State = Literal["up", "stopped", "dead", "not answering"]

_HEALTH_PATHS = {
    "seaweedfs": ("s3", "/healthz"),
    "polaris": ("polaris", "/api/catalog/v1/config"),
    "collector": ("collector", "/healthz"),
    "trino": ("trino", "/v1/info"),
    "worker": ("worker", "/v1/info"),
}

_TROUBLE = re.compile(
    r"^\d+\) |^F\d{4} |^panic:|^Error\b|^Unrecognized |OutOfMemoryError|\bFATAL\b|^\w+Error:"
    r"|^Caused by: |^flag provided"
)


@dataclass(frozen=True)
class ServiceStatus:
    name: str
    state: State
    url: str | None
    memory_bytes: int | None = None
    problem: str | None = None  # the cause, then the remedy


@cache
def http() -> httpx.Client:
    """For loopback only: a proxy from the environment must never see these requests."""
    return httpx.Client(trust_env=False, verify=False, timeout=5)


def answers(site: Site, service: str) -> bool:
    if service not in _HEALTH_PATHS:
        return True  # PostgreSQL has no port on the host; Polaris starts only once it is healthy
    port_name, path = _HEALTH_PATHS[service]
    try:
        response = http().get(site.url(port_name) + path)
    except httpx.TransportError:
        return False
    if service in TRINO_NODES:
        return response.is_success and '"starting":false' in response.text
    return response.is_success or (service == "polaris" and response.status_code == 401)


def diagnose(site: Site, runtime: Runtime, service: str, process: Process) -> ServiceStatus:
    url = site.url(_HEALTH_PATHS[service][0]) if service in _HEALTH_PATHS else None
    if process.running and answers(site, service):
        return ServiceStatus(service, "up", url)
    if process.fingerprint is None:
        problem = f"{service} is not running. Run `lakebill up`."
        return ServiceStatus(service, "stopped", url, problem=problem)
    trouble = last_trouble(runtime.log(service))
    cause = f" Its log says: {trouble}." if trouble else ""
    see_log = f"The log: {runtime.log_hint(service)}"
    if process.running:
        problem = (
            f"{service} is running but does not answer at {url}.{cause} If it is not just "
            f"starting, run `lakebill down`, then `lakebill up`. {see_log}"
        )
        return ServiceStatus(service, "not answering", url, problem=problem)
    remedy = "Run `lakebill up` to start it again"
    if service in TRINO_NODES and re.search("OutOfMemory|out of memory", cause + process.ending):
        remedy = "Raise LAKEBILL_STACK__TRINO_HEAP_MIB, then run `lakebill up`"
    problem = f"{service} {process.ending}.{cause} {remedy}; tables are kept. {see_log}"
    return ServiceStatus(service, "dead", url, problem=problem)


def last_trouble(log: str) -> str | None:
    """The last line near the end of a log that reads like a reason for stopping."""
    lines = [" ".join(line.split()) for line in log.splitlines()[-150:]]
    found = next((line for line in reversed(lines) if _TROUBLE.search(line)), None)
    return found and found[:300].rstrip(".")

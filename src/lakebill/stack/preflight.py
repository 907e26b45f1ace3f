"""What must hold before anything is downloaded or started."""

import contextlib
import shutil
import socket
from itertools import chain

from lakebill.errors import LakebillError
from lakebill.settings import Settings
from lakebill.stack.runtime import Runtime
from lakebill.stack.site import LOOPBACK, PORT_NAMES, TRINO_NODES, Site, ready_marker, stack_dir
from lakebill.units import MIB, format_bytes

# Resident memory under the lab's load. Trino's heap comes on top.
NEEDED_MIB = {"seaweedfs": 400, "polaris": 450, "postgres": 60, "collector": 40}
NEEDED_MIB |= dict.fromkeys(TRINO_NODES, 700)
LEAST_FREE_DISK_MIB = 256  # below this, stack/seaweedfs/options has the store refuse writes


def is_disk_full(settings: Settings) -> bool:
    nearest = next(path for path in stack_dir(settings).parents if path.exists())
    return shutil.disk_usage(nearest).free < LEAST_FREE_DISK_MIB * MIB


def check_disk(settings: Settings) -> None:
    if is_disk_full(settings):
        # The store can take a minute to notice room again, so the next `up` must wait for it.
        ready_marker(settings).unlink(missing_ok=True)
        raise LakebillError(
            f"The disk that holds {settings.state_dir} is full: the lab needs "
            f"{LEAST_FREE_DISK_MIB} MiB to spare. Make room, then run this again."
        )


def check_memory(site: Site, runtime: Runtime, services: list[str]) -> None:
    heap_mib = site.settings.trino_heap_mib * sum(service in TRINO_NODES for service in services)
    needed_bytes = (heap_mib + sum(NEEDED_MIB[service] for service in services)) * MIB
    available_bytes = runtime.memory_available_bytes()
    if available_bytes < needed_bytes:
        remedy = (
            "Give Docker more (Docker Desktop: Settings, Resources; WSL2: .wslconfig)"
            if site.identity.runtime == "compose"
            else "Close other programs"
        )
        raise LakebillError(
            f"Too little memory: the servers need {format_bytes(needed_bytes)}, and "
            f"{format_bytes(available_bytes)} is available. {remedy}, or lower Trino's heap with "
            f"LAKEBILL_STACK__TRINO_HEAP_MIB (now {site.settings.trino_heap_mib})."
        )


def check_ports(site: Site, runtime: Runtime, services: list[str]) -> None:
    for service in services:
        for port in map(site.port, runtime.services[service]):
            if not is_free(port):
                raise LakebillError(
                    f"Port {port}, which {service} needs, is taken{_by_whom(port)}. Stop that "
                    "program (another lab stops with `lakebill down` in its folder), or move this "
                    f"lab: LAKEBILL_STACK__FIRST_PORT={free_first_port(port)} lakebill up"
                )


def free_first_port(above: int) -> int:
    """The start of a block of ports that nothing holds now."""
    # From 32,768 up, the system hands ports to outgoing connections.
    for first in chain(range(above // 100 * 100 + 100, 32_700, 100), range(10_000, above, 100)):
        if all(is_free(port) for port in range(first, first + len(PORT_NAMES))):
            return first
    raise LakebillError("No block of ports is free. Stop some servers, and try again.")


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
        return True


def _by_whom(port: int) -> str:
    import psutil

    with contextlib.suppress(psutil.Error):
        for connection in psutil.net_connections("tcp"):
            listens = connection.status == psutil.CONN_LISTEN and connection.laddr[1:] == (port,)
            if listens and connection.pid:
                return f" by {psutil.Process(connection.pid).name()} (process {connection.pid})"
    return ""

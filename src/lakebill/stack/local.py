"""The local runtime: each server is a detached process of the user's."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from lakebill.stack.install import Installer, default_cache_dir
from lakebill.stack.runtime import GRACE_SECONDS, Process, Progress
from lakebill.stack.site import LOOPBACK, Site
from lakebill.stack.sources import pinned_versions

KILL_SECONDS = 20
# A user's AWS_*, WEED_* or JAVA_TOOL_OPTIONS would reconfigure the servers, so few are passed on.
INHERITED_VARIABLES = ("PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "LD_LIBRARY_PATH")
SERVER_VARIABLES = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "GOMEMLIMIT": "512MiB",
    "MALLOC_ARENA_MAX": "2",
    "WEED_MASTER_VOLUME_GROWTH_COPY_1": "1",
}


class LocalRuntime:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.services: dict[str, tuple[str, ...]] = {
            "seaweedfs": (
                *("s3", "metrics", "master", "volume", "filer"),
                *("s3_grpc", "master_grpc", "volume_grpc", "filer_grpc"),
            ),
            "collector": ("collector",),
            "trino": ("trino",),
            **({"worker": ("worker",)} if site.identity.second_worker else {}),
        }

    def processes(self) -> dict[str, Process]:
        found = {}
        for service in self.services:
            if record := self._record(service):
                running = self._process(service) is not None
                found[service] = Process(running, record["fingerprint"])
            else:
                found[service] = Process(running=False)
        return found

    def memory_available_bytes(self) -> int:
        memory = psutil.virtual_memory()
        # macOS compresses and swaps on demand, so what it calls available says little.
        available_bytes = memory.total if psutil.MACOS else memory.available
        for name in ("memory.max", "memory/memory.limit_in_bytes"):
            with contextlib.suppress(OSError, ValueError):
                limit_bytes = int(Path("/sys/fs/cgroup", name).read_text())
                available_bytes = min(available_bytes, limit_bytes)
        return available_bytes

    def start(self, fingerprints: dict[str, str], progress: Progress) -> None:
        cache_dir = self._site.settings.stack.cache_dir or default_cache_dir()
        installer = Installer(cache_dir.expanduser().resolve(), pinned_versions(), progress)
        commands = {service: self._command(service, installer) for service in fingerprints}
        inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
        token = {"LAKEBILL_COLLECTOR_TOKEN": self._site.identity.collector_token}
        for service, command in commands.items():
            self._home(service).mkdir(exist_ok=True)
            with self._log_file(service).open("wb") as log:
                # The shell leaves at once, so no server is this process's child or shares its fate.
                launcher = subprocess.run(
                    ["/bin/sh", "-c", '"$@" >&2 & echo $!', service, *command],
                    cwd=self._home(service),
                    env=inherited | SERVER_VARIABLES | token,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    start_new_session=True,
                    check=True,
                )
            record = {"pid": launcher.stdout.decode().strip(), "fingerprint": fingerprints[service]}
            self._record_file(service).write_text(json.dumps(record))

    def stop(self, services: list[str]) -> None:
        for service in reversed(services):
            if process := self._process(service):
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.terminate()
                    _await_end(process, GRACE_SECONDS.get(service, 0))
                    process.kill()
                    _await_end(process, KILL_SECONDS)
            self._record_file(service).unlink(missing_ok=True)

    def remove(self) -> None:
        self.stop(list(self.services))

    def memory_bytes(self) -> dict[str, int]:
        processes = {service: self._process(service) for service in self.services}
        return {name: process.memory_info().rss for name, process in processes.items() if process}

    def log(self, service: str) -> str:
        path = self._log_file(service)
        return path.read_text(errors="replace") if path.exists() else ""

    def log_hint(self, service: str) -> str:
        return str(self._log_file(service))

    def _command(self, service: str, installer: Installer) -> list[str]:
        etc = self._site.etc / service
        if service == "seaweedfs":
            return [
                *(str(installer.weed()), "-logtostderr=true", "server", "-dir=."),
                *(f"-options={etc / 'options'}", f"-s3.config={etc / 's3.json'}"),
            ]
        if service == "collector":
            return [
                *(sys.executable, "-I", str(etc / "receiver.py"), "--host", LOOPBACK),
                *("--port", str(self._site.port("collector"))),
                *("--journal", str(self._site.journal_dir)),
            ]
        trino = installer.trino()
        # Trino looks for its catalogs and its event listener under ./etc.
        link = self._home(service) / "etc"
        if not link.is_symlink():
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(f"../etc/{service}")
        return [
            *(str(installer.java()), "@etc/jvm.config", "-cp", f"{trino / 'lib'}/*"),
            *("-Dconfig=etc/config.properties", f"-Dplugin.dir={trino / 'plugin'}"),
            *("-Dnode.environment=lakebill", "io.trino.server.TrinoServer"),
        ]

    def _process(self, service: str) -> psutil.Process | None:
        """Ids are reused, so a process is ours only if it also works in the service's folder."""
        if record := self._record(service):
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(int(record["pid"]))
                if Path(process.cwd()) == self._home(service):
                    return process
        return None

    def _record(self, service: str) -> dict[str, str] | None:
        try:
            record: dict[str, str] = json.loads(self._record_file(service).read_text())
        except (FileNotFoundError, ValueError):
            return None
        return record

    def _home(self, service: str) -> Path:
        return self._site.dir / service

    def _record_file(self, service: str) -> Path:
        return self._site.dir / f"{service}.json"

    def _log_file(self, service: str) -> Path:
        return self._site.dir / f"{service}.log"


def _await_end(process: psutil.Process, seconds: float) -> None:
    """Its ports are free once its last thread is gone, even if nothing has reaped it yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and (
        process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    ):
        time.sleep(0.02)

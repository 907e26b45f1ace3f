"""Starting, stopping, wiping and diagnosing a lab, the same way on either runtime."""

import dataclasses
import shutil
from dataclasses import dataclass
from importlib.util import find_spec

from filelock import FileLock

from lakebill.errors import LakebillError
from lakebill.settings import Settings
from lakebill.settings.stack import RuntimeName
from lakebill.stack import catalog, compose, config, health, preflight, readiness, store
from lakebill.stack.runtime import Progress, Runtime
from lakebill.stack.site import Identity, Site, ready_marker, stack_dir
from lakebill.stack.sources import lab_dir, pinned_versions

LAB_EXTRA_MODULES = ("docker", "psutil", "rattler")


@dataclass(frozen=True)
class Status:
    runtime: RuntimeName
    catalog: str
    trino_url: str
    services: list[health.ServiceStatus]

    @property
    def healthy(self) -> bool:
        return all(service.state == "up" for service in self.services)

    @property
    def problems(self) -> list[str]:
        if all(service.state == "stopped" for service in self.services):
            return ["The lab is down. Run `lakebill up`."]
        return [service.problem for service in self.services if service.problem]


def _quiet(message: str) -> None:
    pass


def up(settings: Settings, progress: Progress = _quiet) -> str:
    """Start whatever is not running as configured. Return Trino's address once a query can run.

    This writes the lab's connection file, so load the settings again afterwards.
    """
    _check_state_dir(settings)
    preflight.check_disk(settings)
    with _lock(settings):
        site = _choose_site(settings)
        runtime = _runtime(site)
        if settings.stack.second_worker is False and site.identity.runtime == "local":
            runtime.stop(["worker"])
        site.journal_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        files = config.render(site)
        wanted = _fingerprints(site, runtime, files)
        due = [
            service
            for service, process in runtime.processes().items()
            if not process.running or process.fingerprint != wanted[service]
        ]
        ready = ready_marker(settings)
        if due:
            runtime.stop(due)
            preflight.check_memory(site, runtime, due)
            preflight.check_ports(site, runtime, due)
            if site.identity.outside_polaris and site.polaris:
                catalog.check_polaris(site.polaris)
            ready.unlink(missing_ok=True)
            site.save()
            config.write_server_files(site, files)
            progress(f"Starting {', '.join(due)} ({site.identity.runtime} runtime)")
            runtime.start({service: wanted[service] for service in due}, progress)
        if not (ready.exists() and all(health.answers(site, name) for name in wanted)):
            readiness.make_ready(site, runtime, progress)
            ready.touch()
        config.write_connection(site)
    return site.url("trino")


def exists(settings: Settings) -> bool:
    """Whether a lab was started in the state folder, be it running now or not."""
    return Site.find(settings) is not None


def down(settings: Settings) -> None:
    """Stop the servers. Tables and the ledger are kept."""
    if site := Site.find(settings):
        with _lock(settings):
            runtime = _runtime(site)
            runtime.stop(list(runtime.services))


def reset(settings: Settings, progress: Progress = _quiet) -> None:
    """Stop the servers and delete the state folder. Where no lab was started, delete nothing."""
    if site := Site.find(settings):
        with _lock(settings):
            if site.identity.outside_polaris:
                _drop_outside_catalog(site, progress)
            _runtime(site).remove()
            shutil.rmtree(site.dir.parent)


def status(settings: Settings) -> Status | None:
    """None where no lab was started."""
    site = Site.find(settings)
    if site is None:
        return None
    runtime = _runtime(site)
    memory = runtime.memory_bytes()
    services = [
        dataclasses.replace(
            health.diagnose(site, runtime, service, process), memory_bytes=memory.get(service)
        )
        for service, process in runtime.processes().items()
    ]
    if site.identity.outside_polaris and site.polaris:
        outside = health.ServiceStatus("polaris", "up", site.polaris.url)
        try:
            catalog.check_polaris(site.polaris)
        except LakebillError as error:
            outside = dataclasses.replace(outside, state="not answering", problem=str(error))
        services.append(outside)
    in_polaris = site.identity.runtime == "compose" or site.identity.outside_polaris
    catalog_kind = "polaris" if in_polaris else "sqlite"
    return Status(site.identity.runtime, catalog_kind, config.trino_url(site), services)


def has_lost_a_server(settings: Settings) -> bool:
    """One that the lab cannot do without. This asks no server anything, so it is cheap."""
    processes = _runtime(_started_site(settings)).processes()
    return not all(process.running for name, process in processes.items() if name != "collector")


def vacuum(settings: Settings) -> None:
    """Compact the store's volumes, and return once deleted objects take no disk."""
    store.vacuum(_started_site(settings))


def disk_bytes(settings: Settings) -> int:
    """The bucket's volume files, with whatever was deleted but not yet vacuumed."""
    return store.disk_bytes(_started_site(settings))


def memory_bytes(settings: Settings) -> int:
    """The resident memory of all the lab's servers."""
    return sum(_runtime(_started_site(settings)).memory_bytes().values())


def _runtime(site: Site) -> Runtime:
    if missing := [name for name in LAB_EXTRA_MODULES if find_spec(name) is None]:
        raise LakebillError(
            f"The lab needs Python packages that are not installed ({', '.join(missing)}). "
            'Install the extra `lakebill[lab]`: in a checkout, pip install ".[lab]".'
        )
    if site.identity.runtime == "compose":
        return compose.ComposeRuntime(site)
    from lakebill.stack.local import LocalRuntime

    return LocalRuntime(site)


def _started_site(settings: Settings) -> Site:
    if site := Site.find(settings):
        return site
    raise LakebillError(f"There is no lab in {settings.state_dir}. Run `lakebill up` first.")


def _lock(settings: Settings) -> FileLock:
    stack_dir(settings).mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(stack_dir(settings) / "lock")


def _check_state_dir(settings: Settings) -> None:
    """`reset` deletes the whole folder, so a lab never moves in with other files."""
    folder = settings.state_dir.resolve()
    if folder.name == ".lakebill" or Site.find(settings):
        return
    for path in folder.glob("*"):
        from_a_refused_start = path == stack_dir(settings) and (path / "lock").exists()
        if path.name != "ledger" and not from_a_refused_start:
            raise LakebillError(
                f"The state folder {folder} already holds {path.name}, which `lakebill reset` "
                "would delete. Set LAKEBILL_STATE_DIR to a new or empty folder."
            )


def _choose_site(settings: Settings) -> Site:
    asked = settings.stack
    outside_polaris = asked.polaris.url if asked.polaris else None
    if outside_polaris and asked.runtime == "compose":
        raise LakebillError(
            "[stack.polaris] is for the local runtime, as Compose runs a Polaris of its own. "
            "Remove one of the two settings."
        )
    if site := Site.find(settings):
        identity = site.identity
    else:
        automatic = asked.runtime is None and not outside_polaris
        chosen = "compose" if automatic and compose.is_available() else asked.runtime or "local"
        identity = Identity(runtime=chosen, outside_polaris=outside_polaris)
    if asked.runtime not in (None, identity.runtime):
        raise LakebillError(
            f"This lab's tables are on the {identity.runtime} runtime, not {asked.runtime}. "
            "Run `lakebill reset` to delete them and switch, or remove the runtime setting."
        )
    if bool(outside_polaris) != bool(identity.outside_polaris):
        raise LakebillError(
            f"This lab was started {'without' if outside_polaris else 'with'} [stack.polaris], "
            "and its tables are in that catalog. Put the setting back as it was, or run "
            "`lakebill reset` to delete them and switch."
        )
    if asked.second_worker and identity.runtime == "compose":
        raise LakebillError(
            "A second worker needs the local runtime. Remove second_worker, or start a new lab "
            "with LAKEBILL_STACK__RUNTIME=local."
        )
    changes = asked.model_dump(include={"first_port", "second_worker"}, exclude_none=True)
    return Site(settings, identity.model_copy(update=changes))


def _fingerprints(
    site: Site, runtime: Runtime, files: dict[str, config.ServiceFiles]
) -> dict[str, str]:
    shared: list[object] = [pinned_versions(), site.identity.first_port, site.dir]
    if site.identity.runtime == "compose":
        shared.append((lab_dir() / "compose.yaml").read_bytes())
    parts: dict[str, object] = dict(files)
    # A container's mount stays on the old folder if the ledger is deleted and made again.
    parts["collector"] = (files["collector"], site.journal_dir.stat().st_ino)
    # A coordinator would go on sending work to a worker that has left.
    parts["trino"] = (files["trino"], site.identity.second_worker)
    return {name: config.fingerprint(shared, parts.get(name)) for name in runtime.services}


def _drop_outside_catalog(site: Site, progress: Progress) -> None:
    try:
        if site.polaris is None:
            raise LakebillError("[stack.polaris] is no longer set.")
        catalog.drop_polaris_catalog(site, site.polaris)
    except LakebillError as error:
        progress(f"Warning: the catalog {site.identity.name} is left in your Polaris. {error}")

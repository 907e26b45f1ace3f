"""Filling in `stack/` for one lab, and telling its clients where the servers are."""

import hashlib
import json
import shutil
from string import Template

from lakebill.errors import LakebillError
from lakebill.settings import CONNECTION_FILE
from lakebill.stack.site import (
    BUCKET,
    CATALOG,
    LOOPBACK,
    PORT_NAMES,
    REGION,
    WAREHOUSE,
    Site,
    write_private,
)
from lakebill.stack.sources import COLLECTOR_SCRIPT, lab_dir

ServiceFiles = dict[str, str]  # path under the service's folder, and text

_PARTS = ("lake", "config-")  # of other files in stack/trino


def render(site: Site) -> dict[str, ServiceFiles]:
    """Each service's configuration files."""
    values = _values(site)

    def fill(name: str, **more: str) -> str:
        path = lab_dir() / "stack" / name
        try:
            return Template(path.read_text(encoding="utf-8")).substitute(values, **more) + "\n"
        except (KeyError, ValueError) as error:
            raise LakebillError(
                f"{path} has a $ that names no value ({error}). Write $$ for a dollar sign."
            ) from error

    def catalog(metadata_cache: str) -> str:
        kind = "polaris" if site.polaris else "sqlite"
        common = fill("trino/lake.properties", metadata_cache=metadata_cache)
        return common + fill(f"trino/lake-{kind}.properties")

    def trino_node(role: str) -> ServiceFiles:
        names = sorted(path.name for path in (lab_dir() / "stack" / "trino").glob("[!.]*.*"))
        files = {name: fill(f"trino/{name}") for name in names if not name.startswith(_PARTS)}
        files["config.properties"] += fill(f"trino/config-{role}.properties")
        return files | {
            f"catalog/{CATALOG}.properties": catalog("false"),
            f"catalog/{CATALOG}_cached.properties": catalog("true"),
        }

    return {
        "seaweedfs": {"options": fill("seaweedfs/options"), "s3.json": _store_identities(site)},
        # A copy, since Docker Desktop may not share the package's own folder.
        "collector": {"receiver.py": COLLECTOR_SCRIPT.read_text(encoding="utf-8")},
        "trino": trino_node("coordinator"),
        **({"worker": trino_node("worker")} if site.identity.second_worker else {}),
    }


def fingerprint(*parts: object) -> str:
    """Changes when a running server no longer matches its configuration."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def write_server_files(site: Site, rendered: dict[str, ServiceFiles]) -> None:
    """Any user may read them, as a container's must; the private folder above keeps them secret."""
    for service, files in rendered.items():
        folder = site.etc / service
        if _read_files(site, service) == files:
            continue
        shutil.rmtree(folder, ignore_errors=True)
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)


def catalog_properties(site: Site) -> dict[str, str]:
    """PyIceberg's settings for the lab's catalog and store."""
    store = {
        "s3.endpoint": site.url("s3"),
        "s3.region": REGION,
        "s3.access-key-id": site.identity.access_key,
        "s3.secret-access-key": site.identity.secret_key,
    }
    if site.polaris is None:
        uri = f"sqlite:///{site.catalog_file}?timeout=30"
        return {"type": "sql", "uri": uri, "warehouse": WAREHOUSE, **store}
    return {
        "type": "rest",
        "uri": f"{site.polaris.url}/api/catalog",
        "warehouse": site.polaris.catalog,
        "credential": site.polaris.credential,
        "scope": "PRINCIPAL_ROLE:ALL",
        "oauth2-server-uri": f"{site.polaris.url}/api/catalog/v1/oauth/tokens",
        # PyIceberg asks for vended credentials by default, and this Polaris has none to vend.
        "header.X-Iceberg-Access-Delegation": "",
        **store,
    }


def trino_url(site: Site) -> str:
    return f"http://lakebill@{LOOPBACK}:{site.port('trino')}/{CATALOG}"


def write_connection(site: Site) -> None:
    connection = {
        "trino_url": trino_url(site),
        "store_metrics_url": f"{site.url('metrics')}/metrics",
        "collector_ledger": str(site.journal_dir.parent),
        "catalog": CATALOG,
        "prefix": f"s3://{BUCKET}",
        "raw_prefixes": [f"s3://{BUCKET}/landing"],
    }
    lines = [
        "# Written by `lakebill up`. Put your own settings in lakebill.toml.",
        *(f"{name} = {_toml(value)}" for name, value in connection.items()),
        "\n[catalog_properties]",
        *(f"{_toml(name)} = {_toml(value)}" for name, value in catalog_properties(site).items()),
    ]
    write_private(site.settings.state_dir / CONNECTION_FILE, "\n".join(lines) + "\n")


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _read_files(site: Site, service: str) -> ServiceFiles:
    folder = site.etc / service
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def _values(site: Site) -> dict[str, object]:
    """A server has the same port inside a container and out; only the host's name differs."""
    contained = site.identity.runtime == "compose"
    heap_mib = site.settings.trino_heap_mib
    values: dict[str, object] = {
        **{f"{name}_port": site.port(name) for name in PORT_NAMES},
        "bind_address": "0.0.0.0" if contained else LOOPBACK,
        "s3_url": site.url("s3", "seaweedfs" if contained else LOOPBACK),
        "collector_url": site.url("collector", "collector" if contained else LOOPBACK),
        "collector_token": site.identity.collector_token,
        "warehouse": WAREHOUSE,
        "region": REGION,
        "access_key": site.identity.access_key,
        "secret_key": site.identity.secret_key,
        "heap_mib": heap_mib,
        "query_memory_mib": heap_mib * 3 // 4,
        "headroom_mib": heap_mib // 10,  # ParallelGC keeps another ninth for itself
    }
    if site.polaris:
        values |= {
            "polaris_url": site.url("polaris", "polaris") if contained else site.polaris.url,
            "polaris_catalog": site.polaris.catalog,
            "polaris_credential": site.polaris.credential.replace("\\", "\\\\"),
        }
    return values


def _store_identities(site: Site) -> str:
    keys = {"lab": (site.identity.access_key, site.identity.secret_key)}
    if outside := site.settings.stack.polaris:
        access_key, _, secret_key = outside.store_credential.partition(":")
        keys["polaris"] = (access_key, secret_key)
    identities = [
        {
            "name": name,
            "credentials": [{"accessKey": access_key, "secretKey": secret_key}],
            "actions": ["Admin", "Read", "Write", "List", "Tagging"],
        }
        for name, (access_key, secret_key) in keys.items()
    ]
    return json.dumps({"identities": identities}, indent=2)

"""A dbt profile made from lakebill's own connection, so that no project's own is ever used."""

import json
import os
from pathlib import Path
from typing import Any

from lakebill.connections.coordinator import Coordinator
from lakebill.errors import LakebillError
from lakebill.settings import Settings

PROFILE = "lakebill"
TAG_VARIABLE = "LAKEBILL_RUN"
UNMETERED = "unmetered"
THREADS = 4

_SECRET_VARIABLE = "DBT_ENV_SECRET_TRINO"  # dbt keeps such variables out of its logs


def write_profile(settings: Settings, folder: Path, schema: str, target: str) -> None:
    """`schema` is SCHEMA or CATALOG.SCHEMA."""
    coordinator = Coordinator(settings)
    catalog, _, schema = schema.rpartition(".")
    if not (catalog := catalog or coordinator.catalog or ""):
        raise LakebillError(
            "dbt needs a catalog to build in. End LAKEBILL_TRINO_URL with one: "
            f"{coordinator.address}/CATALOG."
        )
    output = {
        "type": "trino",
        "host": coordinator.host,
        "port": coordinator.port,
        "user": coordinator.user,
        "cert": str(settings.trino_ca) if settings.trino_ca else True,
        "database": catalog,
        "schema": schema,
        "threads": THREADS,
        "timezone": "UTC",
        "client_tags": [f"{{{{ env_var('{TAG_VARIABLE}', '{UNMETERED}') }}}}"],
        **_sign_in(settings, coordinator),
    }
    folder.mkdir(parents=True, exist_ok=True)
    profile = {PROFILE: {"target": target, "outputs": {target: output}}}
    (folder / "profiles.yml").write_text(json.dumps(profile, indent=2))  # JSON is YAML


def _sign_in(settings: Settings, coordinator: Coordinator) -> dict[str, Any]:
    if isinstance(user_and_password := coordinator.session.auth, tuple):
        return {"method": "ldap", "password": _kept_off_disk(str(user_and_password[1]))}
    if settings.trino_jwt:
        return {"method": "jwt", "jwt_token": _kept_off_disk(settings.trino_jwt.strip())}
    if settings.trino_oauth2:
        return {"method": "oauth"}
    if settings.trino_cert:
        return {
            "method": "certificate",
            "client_certificate": str(settings.trino_cert),
            "client_private_key": str(settings.trino_key or settings.trino_cert),
        }
    return {"method": "none", "http_scheme": coordinator.scheme}


def _kept_off_disk(secret: str) -> str:
    os.environ[_SECRET_VARIABLE] = secret
    return f"{{{{ env_var('{_SECRET_VARIABLE}') }}}}"

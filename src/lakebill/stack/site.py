"""One lab's place on this machine: its folders, ports and generated credentials."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from lakebill.errors import LakebillError
from lakebill.files import replacing
from lakebill.settings import Settings
from lakebill.settings.stack import RuntimeName

LOOPBACK = "127.0.0.1"
DEFAULT_FIRST_PORT = 18080
PORT_NAMES = (
    *("trino", "s3", "polaris", "collector", "metrics", "master", "volume", "filer"),
    *("s3_grpc", "master_grpc", "volume_grpc", "filer_grpc", "polaris_health", "worker"),
)
TRINO_NODES = ("trino", "worker")

CATALOG = "lake"
BUCKET = "lake"
WAREHOUSE = f"s3://{BUCKET}/warehouse"
REGION = "us-east-1"


def _secret() -> str:
    return secrets.token_hex(20)


class Identity(BaseModel, frozen=True):
    """What a lab keeps from its first start until `reset`."""

    format_version: Literal[1] = 1
    runtime: RuntimeName
    first_port: int = DEFAULT_FIRST_PORT
    second_worker: bool = False
    # The address of a Polaris that the lab uses but does not run.
    outside_polaris: str | None = None
    name: str = Field(default_factory=lambda: f"lakebill-{secrets.token_hex(4)}")
    access_key: str = Field(default_factory=lambda: secrets.token_hex(10), repr=False)
    secret_key: str = Field(default_factory=_secret, repr=False)
    polaris_secret: str = Field(default_factory=_secret, repr=False)
    polaris_signing_key: str = Field(default_factory=_secret, repr=False)
    collector_token: str = Field(default_factory=_secret, repr=False)
    postgres_password: str = Field(default_factory=_secret, repr=False)


@dataclass(frozen=True)
class Polaris:
    url: str
    credential: str
    catalog: str


@dataclass(frozen=True)
class Site:
    settings: Settings
    identity: Identity

    @classmethod
    def find(cls, settings: Settings) -> "Site | None":
        path = _identity_file(settings)
        if not path.exists():
            return None
        try:
            return cls(settings, Identity.model_validate_json(path.read_bytes()))
        except ValidationError as error:
            raise LakebillError(
                f"{path} is damaged, or from a newer lakebill. Upgrade lakebill, or stop the "
                f"lab's servers and delete {settings.state_dir} to start again."
            ) from error

    def save(self) -> None:
        write_private(_identity_file(self.settings), self.identity.model_dump_json(indent=2))

    @property
    def dir(self) -> Path:
        return stack_dir(self.settings)

    @property
    def etc(self) -> Path:
        return self.dir / "etc"

    @property
    def journal_dir(self) -> Path:
        """In the lab's own ledger, whichever ledger the command that starts it is using."""
        return self.dir.parent / "ledger" / "journal"

    @property
    def catalog_file(self) -> Path:
        return self.dir / "catalog.db"

    def port(self, name: str) -> int:
        return self.identity.first_port + PORT_NAMES.index(name)

    def url(self, name: str, host: str = LOOPBACK) -> str:
        return f"http://{host}:{self.port(name)}"

    @property
    def polaris(self) -> Polaris | None:
        """None when the catalog is the SQLite file."""
        if self.identity.runtime == "compose":
            return Polaris(self.url("polaris"), f"root:{self.identity.polaris_secret}", CATALOG)
        outside = self.settings.stack.polaris
        if outside is None or self.identity.outside_polaris is None:
            return None
        return Polaris(outside.url.rstrip("/"), outside.credential, self.identity.name)


def stack_dir(settings: Settings) -> Path:
    return settings.state_dir.resolve() / "stack"


def ready_marker(settings: Settings) -> Path:
    """There while the servers are known to take writes and queries."""
    return stack_dir(settings) / "ready"


def write_private(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.touch(mode=0o600)
        draft.write_text(text, encoding="utf-8")


def _identity_file(settings: Settings) -> Path:
    return stack_dir(settings) / "identity.json"

"""The [stack] table: how the lab's servers run."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

RuntimeName = Literal["compose", "local"]

_ID_AND_SECRET = r"^[!-9;-~]+:[!-~]+$"


class PolarisSettings(BaseModel, extra="forbid", frozen=True):
    """A Polaris that is already running, for the local runtime to use in place of SQLite."""

    url: str = Field(pattern=r"^https?://[!-~]+$")
    credential: str = Field(pattern=_ID_AND_SECRET, repr=False)
    # Polaris writes metadata files itself, so the lab's store must admit the key that it holds.
    store_credential: str = Field(pattern=_ID_AND_SECRET, repr=False)


class StackSettings(BaseModel, extra="forbid", frozen=True):
    """A lab remembers its runtime, ports and workers, so None means "as last time"."""

    runtime: RuntimeName | None = None
    first_port: int | None = Field(default=None, ge=1024, le=65_500)
    second_worker: bool | None = None
    trino_heap_mib: int | None = Field(default=None, ge=1024)
    start_timeout_seconds: int = Field(default=300, ge=1)
    cache_dir: Path | None = None
    polaris: PolarisSettings | None = None

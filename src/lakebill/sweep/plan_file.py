"""A plan on disk: JSON with one object a line, so that it can be searched and trimmed."""

import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NaiveDatetime, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from lakebill.connections.store import StoredObject, resolve
from lakebill.errors import LakebillError
from lakebill.files import describe_invalid, replacing

FORMAT_VERSION = 1
MAX_GRACE = timedelta(days=36_500)


@dataclass(frozen=True, slots=True, config=ConfigDict(extra="forbid"))
class Planned:
    uri: str
    size_bytes: int
    modified_at: NaiveDatetime
    kind: Literal["orphan", "ownerless"]
    folder: str

    @property
    def stored(self) -> StoredObject:
        return StoredObject(self.uri, self.size_bytes, self.modified_at)

    @property
    def fingerprint(self) -> tuple[str, int, datetime, str, str]:
        """Listings and inventories agree on times only to the second."""
        second = self.modified_at.replace(microsecond=0)
        return self.uri, self.size_bytes, second, self.kind, self.folder


class PlanFile(BaseModel, extra="forbid", frozen=True):
    format_version: int
    id: str = Field(pattern=r"^[0-9A-Za-z-]{1,64}$")
    prefix: str
    catalogs: list[str] = Field(min_length=1)
    sole_owner: bool
    planned_at: NaiveDatetime = Field(ge=datetime.fromisoformat("2000-01-01"))  # UTC
    grace_seconds: float = Field(ge=0, le=MAX_GRACE.total_seconds())
    objects: list[Planned]

    @property
    def untouched_since(self) -> datetime:
        return self.planned_at - timedelta(seconds=self.grace_seconds)


def write_plan(path: Path, plan: PlanFile) -> None:
    header = plan.model_dump_json(indent=2, exclude={"objects"}).removesuffix("\n}")
    as_json = TypeAdapter(Planned).dump_json
    lines = ",\n".join(f"    {as_json(planned).decode()}" for planned in plan.objects)
    try:
        with replacing(path) as draft:
            draft.write_text(f'{header},\n  "objects": [\n{lines}\n  ]\n}}\n', encoding="utf-8")
    except OSError as error:
        raise LakebillError(
            f"Cannot write the plan {path}: {error.strerror}. "
            "Check its disk's space and permissions, or set LAKEBILL_STATE_DIR to another folder."
        ) from error


def read_plan(path: Path) -> PlanFile:
    remedy = "Undo the edit, or make a new plan with `lakebill sweep`."
    try:
        document = json.loads(path.read_bytes())
        version = document.get("format_version") if isinstance(document, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise LakebillError(
                f"{path} is a plan of format {version}, and this lakebill reads up to "
                f"{FORMAT_VERSION}. Upgrade lakebill."
            )
        return PlanFile.model_validate(document)
    except OSError as error:
        raise LakebillError(
            f"Cannot read the plan {path}: {error.strerror}. Give the path that `lakebill sweep` "
            "printed; an applied plan also has a copy in its quarantine."
        ) from error
    except (ValueError, RecursionError) as error:
        problem = describe_invalid(error)[:300] if isinstance(error, ValidationError) else error
        raise LakebillError(f"{path} is not a sweep plan: {problem}. {remedy}") from error


def require_terms(
    path: Path,
    *,
    prefix: str | None,
    catalogs: list[str] | None,
    grace: timedelta | None,
    sole_owner: bool | None,
) -> None:
    """A plan is carried out on its own terms, so asking for others must not pass in silence."""
    plan = read_plan(path)
    terms = {
        "--prefix": (prefix and resolve(prefix).rstrip("/"), plan.prefix),
        "--catalog": (catalogs and sorted(set(catalogs)), sorted(plan.catalogs)),
        "--grace": (grace, timedelta(seconds=plan.grace_seconds)),
        "--sole-owner": (sole_owner, plan.sole_owner),
    }
    for option, (given, planned) in terms.items():
        if given is not None and given != planned:
            raise LakebillError(
                f"{option} differs from the plan's ({planned}). Leave it out, or make a new plan."
            )

"""guardrails.toml: who may read how much, and where a partition filter is required."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from lakebill.errors import LakebillError
from lakebill.files import read_model
from lakebill.units import parse_bytes


def _as_bytes(size: object) -> int:
    try:
        return parse_bytes(str(size))
    except LakebillError as error:
        raise ValueError(str(error).removesuffix(".")) from None


Size = Annotated[int, BeforeValidator(_as_bytes), Field(gt=0, lt=2**63)]
Pattern = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]  # * is any text
# It becomes a file's name, or an item in a properties file's list.
SqlName = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z0-9_-]+$")]


class Role(BaseModel):
    model_config = ConfigDict(extra="forbid")

    users: list[Pattern] = []
    resource_groups: list[Pattern] = []
    max_bytes: Size | None = None  # for one query; by default, the cluster's

    @model_validator(mode="after")
    def _has_members(self) -> Self:
        if not (self.users or self.resource_groups):
            raise ValueError("give it users or resource_groups")
        return self


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid")

    max_bytes: Size | None = None  # for anyone's query
    roles: dict[str, Role] = {}  # a query has the first that it matches
    partition_filters: dict[SqlName, list[SqlName]] = {}  # a catalog's schemas; none is all
    exempt_users: list[Pattern] = []  # from those filters

    @model_validator(mode="after")
    def _caps_are_under_the_ceiling(self) -> Self:
        if not (self.max_bytes or self.partition_filters):
            raise ValueError("it guards nothing without max_bytes at its top, or partition_filters")
        for name, role in self.roles.items():
            if (role.max_bytes or 0) > (self.max_bytes or 0):
                raise ValueError(
                    f"set max_bytes at its top to at least that of the role {name}: "
                    "that is the only cap that a client cannot raise"
                )
        return self


def read_policy(path: Path) -> Policy:
    return read_model(path, Policy)

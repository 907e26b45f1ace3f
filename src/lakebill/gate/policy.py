"""cost/gate.toml: what to run, how far a figure may move, and what may be spent."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, PlainValidator, model_validator

from lakebill.files import read_model
from lakebill.gate.baseline import FULL
from lakebill.pricing.month import DAYS_OF_WORK
from lakebill.units import parse_bytes

_NUMBER = r"(\d+(?:\.\d+)?)"


@dataclass(frozen=True)
class Limit:
    unit: Literal["percent", "bytes", "requests", "money"]
    amount: Decimal
    currency: str | None = None

    @classmethod
    def parse(cls, written: object) -> "Limit":
        text = " ".join(str(written).split())
        if found := re.fullmatch(rf"{_NUMBER} *%", text):
            return cls("percent", Decimal(found[1]))
        if found := re.fullmatch(r"(\d+) *requests?", text, re.IGNORECASE):
            return cls("requests", Decimal(found[1]))
        if re.fullmatch(rf"{_NUMBER} *([KMGTP]i?)?B", text, re.IGNORECASE):
            return cls("bytes", Decimal(parse_bytes(text)))
        if found := re.fullmatch(rf"([A-Z]{{3}}) *{_NUMBER}", text, re.IGNORECASE):
            return cls("money", Decimal(found[2]), found[1].upper())
        raise ValueError('write it like "5%", "10 MiB", "3 requests" or "USD 20"')


WrittenLimit = Annotated[Limit, PlainValidator(Limit.parse)]
Frequency = Annotated[Decimal, Field(ge=0, le=10**9)]


class Budget(BaseModel, extra="forbid", frozen=True):
    team: str | None = None  # everyone, unless given
    per_day: WrittenLimit | None = None
    per_month: WrittenLimit | None = None

    @model_validator(mode="after")
    def _is_bytes_or_money(self) -> Self:
        units = [limit.unit for limit in (self.per_day, self.per_month) if limit]
        if units not in (["bytes"], ["money"]):
            raise ValueError("give one of per_day and per_month, in bytes or money")
        return self


class Policy(BaseModel, extra="forbid", frozen=True):
    project_dir: Path | None = None
    tiles_dir: Path | None = None  # within the project; sql/tiles, where that exists
    target: str = "ci"
    vars: dict[str, Any] = {}
    incremental_vars: dict[str, Any] = {}

    # Files differ by a few bytes from one build to the next.
    tolerance: list[WrittenLimit] = list(map(Limit.parse, ("2%", "1 KiB", "2 requests")))
    tolerances: dict[str, list[WrittenLimit]] = {}
    budgets: list[Budget] = []

    scale: Annotated[Decimal, Field(gt=0, le=10**9)] = Decimal(1)
    builds_per_day: Frequency = Decimal(1)
    full_builds_per_month: Frequency = Decimal(1)
    views_per_day: dict[str, Frequency] = {}

    def tolerance_of(self, name: str) -> list[Limit]:
        own = (limits for pattern, limits in self.tolerances.items() if fnmatchcase(name, pattern))
        return next(own, self.tolerance)

    def times_a_month(self, name: str) -> Decimal:
        kind, _, tile = name.partition(" ")
        if kind == "tile":
            views = (n for pattern, n in self.views_per_day.items() if fnmatchcase(tile, pattern))
            return next(views, Decimal(1)) * DAYS_OF_WORK
        if name.endswith(FULL):
            return self.full_builds_per_month
        return self.builds_per_day * DAYS_OF_WORK

    @property
    def currencies(self) -> set[str]:
        limits = [
            *self.tolerance,
            *(limit for limits in self.tolerances.values() for limit in limits),
            *(budget.per_day or budget.per_month for budget in self.budgets),
        ]
        return {limit.currency for limit in limits if limit and limit.currency}


def load_policy(cost_dir: Path) -> Policy:
    path = cost_dir / "gate.toml"
    return read_model(path, Policy) if path.exists() else Policy()

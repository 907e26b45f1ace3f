"""cost/assumptions.toml: the scale, the month, and how often each named run happens."""

from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from lakebill.errors import LakebillError
from lakebill.files import read_model
from lakebill.pricing.month import DAYS_OF_WORK, Month, Recurring
from lakebill.pricing.prices import Factor, Section, Text
from lakebill.pricing.shapes import Hour

Frequency = Annotated[Decimal, Field(ge=0, le=10**9)]


class Scenario(Section):
    title: Text | None = None  # what it changes, for the report
    audit: str = "latest"


class AssumedRun(Section):
    name: Text | None = None
    only: tuple[str, ...] | None = None
    per_day: Frequency | None = None
    per_week: Frequency | None = None
    per_month: Frequency | None = None
    hours: tuple[Hour, Hour] = (0, 24)
    scale: Factor | None = None
    tags: dict[Text, Text] = Field(default={})

    @model_validator(mode="after")
    def _has_one_frequency(self) -> Self:
        if (self.per_day, self.per_week, self.per_month).count(None) != 2:
            raise ValueError("give exactly one of per_day, per_week and per_month")
        return self

    @property
    def times_a_month(self) -> Decimal:
        if self.per_day is not None:
            return self.per_day * DAYS_OF_WORK
        if self.per_week is not None:
            return self.per_week * DAYS_OF_WORK / 7
        return self.per_month or Decimal(0)


class Assumptions(Section):
    scale: Factor = Decimal(1)
    year_month: Annotated[str, Field(alias="month", pattern=r"^2\d{3}-(0[1-9]|1[0-2])$")]
    scenarios: Annotated[dict[str, Scenario], Field(min_length=1)] = Field(
        default_factory=lambda: {"assumed": Scenario()}
    )
    runs: Annotated[dict[str, AssumedRun], Field(min_length=1)]

    @model_validator(mode="after")
    def _scenarios_exist(self) -> Self:
        for run, assumed in self.runs.items():
            if unknown := set(assumed.only or ()) - set(self.scenarios):
                raise ValueError(f"{run} is only for {min(unknown)}, which is not in [scenarios]")
        return self

    @property
    def first_scenario(self) -> str:
        return next(iter(self.scenarios))

    def month(self, scenario: str | None = None) -> Month:
        """One scenario's month: by default, the first's."""
        scenario = scenario or self.first_scenario
        if scenario not in self.scenarios:
            raise LakebillError(
                f"The assumptions have no scenario {scenario!r}. "
                f"Choose from {', '.join(self.scenarios)}."
            )
        runs = {
            pattern.replace("{scenario}", scenario): run
            for pattern, run in self.runs.items()
            if run.only is None or scenario in run.only
        }
        return Month(
            recurring=[
                Recurring(run.name or key, key, run.times_a_month, run.tags, run.scale, run.hours)
                for key, run in runs.items()
            ],
            start=date.fromisoformat(f"{self.year_month}-01"),
            audit_id=self.scenarios[scenario].audit,
            scale=self.scale,
        )


def load_assumptions(path: Path) -> Assumptions:
    if not path.exists():
        raise LakebillError(
            f"There is no {path}. Write one that says how often each metered run happens, "
            "or leave out --month and --scenario for the ledger's own period."
        )
    return read_model(path, Assumptions)

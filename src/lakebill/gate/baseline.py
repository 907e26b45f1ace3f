"""The baseline file: sorted, with one figure to a line, so that a change is a small diff."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, NonNegativeInt, ValidationError

from lakebill.errors import LakebillError
from lakebill.files import describe_invalid, replacing

FORMAT_VERSION = 2
FULL = " (full)"  # ends the name of an item of the full build


@dataclass(frozen=True)
class Item:
    """What one model, test or tile spent in one build or view. None is unknown."""

    scanned_bytes: NonNegativeInt | None = None
    logical_bytes: NonNegativeInt | None = None
    requests: NonNegativeInt | None = None
    unmodelled_statements: NonNegativeInt = 0  # which its logical bytes leave out
    code: str | None = None  # a digest of the SQL that it ran
    reads: dict[str, str] = field(default_factory=dict)  # each table's columns
    team: str | None = None


class Baseline(BaseModel, frozen=True):
    format: int = FORMAT_VERSION
    conditions: dict[str, str]  # what must be equal for two measurements to be comparable
    source_rows: dict[str, NonNegativeInt] = {}  # of the tables that no model builds
    items: dict[str, Item]

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        if not path.exists():
            raise LakebillError(f"There is no {path}. Write it with `lakebill gate --update`.")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        try:
            version = _Versioned.model_validate_json(text).format
            if version > FORMAT_VERSION:
                raise LakebillError(
                    f"{path} has format {version}, and this lakebill reads up to "
                    f"{FORMAT_VERSION}. Upgrade lakebill."
                )
            if version == 1:
                return _Format1.model_validate_json(text).migrated()
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise LakebillError(
                f"{path} is not a baseline that this lakebill reads ({describe_invalid(error)}). "
                "Restore it, or write it again with `lakebill gate --update`."
            ) from error

    def write(self, path: Path) -> None:
        document = self.model_dump(exclude_defaults=True) | {"format": FORMAT_VERSION}
        with replacing(path) as draft:
            draft.write_text(json.dumps(document, indent=2, sort_keys=True) + "\n")

    def require_conditions(self, conditions: dict[str, str]) -> None:
        differing = [
            f"{name} was {self.conditions.get(name, 'unset')} "
            f"and is {conditions.get(name, 'unset')}"
            for name in sorted(self.conditions.keys() | conditions.keys())
            if self.conditions.get(name) != conditions.get(name)
        ]
        if differing:
            raise LakebillError(
                f"The baseline was measured under other conditions: {'; '.join(differing)}. "
                "Put them back (in a lab, `make gate` does), or move the baseline by running "
                "the whole gate with --update."
            )


class _Versioned(BaseModel):
    format: int = 1


class _Format1(BaseModel):
    """Physical bytes alone, of the lab's daily run and tiles."""

    conditions: dict[str, str]
    scanned_bytes: dict[str, NonNegativeInt]

    def migrated(self) -> Baseline:
        """Phases are now jobs. The build's was a total, so only what no node read is kept."""
        sizes = dict(self.scanned_bytes)
        of_nodes = sum(size for name, size in sizes.items() if name.startswith(("model ", "test ")))
        if (of_the_rest := sizes.pop("phase build", 0) - of_nodes) > 0:
            sizes["other queries of the build"] = of_the_rest
        items = {name.replace("phase ", "job ", 1): Item(size) for name, size in sizes.items()}
        return Baseline(format=1, conditions=self.conditions, items=items)

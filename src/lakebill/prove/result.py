"""What a proof finds. Every figure is measured, and None is unknown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from lakebill.connections.trino import Result
from lakebill.errors import LakebillError

Verdict = Literal["same", "different", "unproven"]


class UnprovableError(LakebillError):
    """The two versions may or may not agree. The message is the proof's reason."""


@dataclass(frozen=True)
class Side:
    """What one version cost to run once."""

    rows: int | None = None
    scanned_bytes: int | None = None
    cpu_seconds: float | None = None
    wall_seconds: float | None = None
    requests: int | None = None  # to the object store; `with_requests` fills it in
    query_ids: Sequence[str] = ()

    @classmethod
    def of(cls, statements: Sequence[Result], rows: int | None) -> Self:
        def total(name: str) -> int:
            return sum(statement.stats[name] for statement in statements)

        return cls(
            rows,
            scanned_bytes=total("physicalInputBytes"),
            cpu_seconds=total("cpuTimeMillis") / 1_000,
            wall_seconds=total("elapsedTimeMillis") / 1_000,
            query_ids=[statement.query_id for statement in statements],
        )


@dataclass(frozen=True)
class SampleRow:
    """A row that one side has, and the other lacks or has fewer times."""

    side: str  # before or after
    values: list[str | None]  # as text


@dataclass(frozen=True)
class Proof:
    verdict: Verdict
    reason: str
    before: Side = Side()
    after: Side = Side()
    columns: list[str] = field(default_factory=list)
    sample: list[SampleRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    snapshots: dict[str, int] = field(default_factory=dict)  # by catalog.schema.table
    scanned_bytes: int = 0  # by the whole proof

    @property
    def same(self) -> bool:
        return self.verdict == "same"

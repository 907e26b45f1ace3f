"""What a check found: named conditions, and the month's bill before and after."""

from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from lakebill.terminal import say
from lakebill.units import format_money


@dataclass(frozen=True)
class Condition:
    name: str
    holds: bool
    detail: str  # what was measured, or what is still wrong


@dataclass(frozen=True)
class PricedMonth:
    scenario: str
    plan: str
    total: Decimal
    currency: str
    focus_file: Path


@dataclass
class Verdict:
    conditions: list[Condition] = field(default_factory=list)
    months: list[PricedMonth] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        """A check that required nothing has shown nothing."""
        return bool(self.conditions) and all(condition.holds for condition in self.conditions)


def print_verdict(verdict: Verdict) -> None:
    say()
    for condition in verdict.conditions:
        say(f"{'ok  ' if condition.holds else 'FAIL'}  {condition.name}")
        for line in condition.detail.splitlines():
            say(f"        {line}")
    if verdict.months:
        say("\nA month (modelled), and its FOCUS rows:")
    for month in verdict.months:
        say(
            f"  {month.scenario:<8} {month.currency} {format_money(month.total):>10}  "
            f"{month.focus_file}"
        )

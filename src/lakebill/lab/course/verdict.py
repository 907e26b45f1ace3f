"""What a check found: named conditions, and the bill before and after."""

from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from lakebill.terminal import print_table, say
from lakebill.units import format_money


@dataclass(frozen=True)
class Condition:
    name: str
    holds: bool
    detail: str  # what was measured, or what is still wrong


@dataclass(frozen=True)
class Priced:
    scenario: str
    period: str
    plan: str
    total: Decimal
    currency: str
    focus_file: Path


@dataclass
class Verdict:
    conditions: list[Condition] = field(default_factory=list)
    bills: list[Priced] = field(default_factory=list)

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
    if verdict.bills:
        say()
        print_table(
            ["bill (modelled)", "plan", "total", "per", "FOCUS rows"],
            (
                [
                    bill.scenario,
                    bill.plan,
                    f"{bill.currency} {format_money(bill.total)}",
                    bill.period,
                    str(bill.focus_file),
                ]
                for bill in verdict.bills
            ),
            text_columns=(0, 1, 3, 4),
        )

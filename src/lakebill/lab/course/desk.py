"""What a chapter's programs are handed."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from lakebill import meter, pricing
from lakebill.lab import months
from lakebill.lab.bench import Lab
from lakebill.lab.course import answers, schemas
from lakebill.lab.course.chapter import write_files
from lakebill.lab.course.figures import Figure
from lakebill.lab.course.project import Project
from lakebill.lab.course.verdict import Condition, Priced, Verdict
from lakebill.lab.course.workbook import Workbook
from lakebill.units import format_bytes, format_money


class Desk:
    def __init__(self, lab: Lab, workbook: Workbook, seed: int | None = None) -> None:
        self.lab = lab
        self.retailer = lab.notebook.retailer
        self.seed = self.retailer.seed if seed is None else seed  # for begin.py
        self.label = workbook.chapter.label
        self.schema = f"ch{self.label}"
        self.starter, self.attempt = (
            Project(lab, f"{self.label}/{side}", folder, f"{self.schema}_{side}")
            for side, folder in (
                ("starter", workbook.hidden_folder / "starter"),
                ("attempt", workbook.folder),
            )
        )
        write_files(self.starter.folder, workbook.chapter.starter())
        self.salt = secrets.randbits(31)  # for data that no attendee can have seen
        self.verdict = Verdict()
        self.figures: dict[str, Figure] = {}

    def once(self, name: str, make: Callable[[], object]) -> None:
        """Have `make` fill the schema course_NAME once in a lab, for any chapter."""
        schemas.once(self.lab, [f"course_{name}"], version="1", make=make)

    def restore(self, build: Callable[[], object]) -> None:
        """As `Project.restore`, for the chapter's source data."""
        schemas.restore(self.lab, self.schema, build)

    def require(self, name: str, holds: bool, otherwise: str = "") -> None:
        self.verdict.conditions.append(Condition(name, holds, "" if holds else otherwise))

    def require_fewer(
        self,
        name: str,
        before: float,
        after: float,
        *,
        times: float = 1,
        unit: Callable[[float], str] = format_bytes,
    ) -> None:
        holds = after < before and after * times <= before
        detail = f"{unit(before)} before, {unit(after)} now"
        if not holds:
            detail += f". It must come under {unit(before / times)}."
        elif after:
            detail += f": {before / after:,.1f}x less."
        self.verdict.conditions.append(Condition(name, holds, detail))

    def require_same(
        self,
        name: str,
        before_sql: str,
        after_sql: str,
        *,
        schema: str | None = None,
        vary: Mapping[str, str] | None = None,
    ) -> None:
        """With `vary`, also on only those rows of a table that meet a predicate."""
        trino = self.lab.trino(schema or self.attempt.schema)
        difference = answers.difference(trino, before_sql, after_sql, vary or {})
        self.require(name, not difference, difference)

    def bill(
        self,
        scenario: str,
        recurring: Sequence[pricing.Recurring],
        plan: str | pricing.Plan = months.PER_BYTE,
    ) -> pricing.Bill:
        """Price a month of these runs at the lab's assumed scale, and report it."""
        lab = self.lab
        if isinstance(plan, str):
            plan = pricing.load_plan(plan, lab.settings.cost_dir)
        meter.settle(lab.settings)
        month = replace(months.month(lab, "start"), recurring=recurring, audit_id=None)
        bill = pricing.price_month(lab.ledger, month, plan)
        self.report(scenario, bill)
        return bill

    def report(self, scenario: str, bill: pricing.Bill, period: str = "month") -> None:
        """Write a bill's FOCUS rows. Its total goes in the verdict, and is the figure SCENARIO."""
        name = f"{self.label}.{scenario}"
        focus_file = months.focus_file(self.lab, name, bill.plan.name)
        pricing.write_focus(bill, focus_file, scenario=name)
        self.verdict.bills.append(
            Priced(scenario, period, bill.plan.name, bill.total, bill.currency, focus_file)
        )
        self.figure(scenario, format_money(bill.total))

    def figure(self, name: str, text: str, tolerance: float = 0.05) -> None:
        """Give a figure for the chapter's text."""
        self.figures[name] = Figure(text, tolerance)

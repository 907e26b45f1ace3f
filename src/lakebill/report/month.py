"""The month that a report is about: projected from named runs, or the ledger's own days."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from decimal import Decimal

from lakebill import pricing
from lakebill.errors import LakebillError
from lakebill.files import sql_beside
from lakebill.ledger import Ledger, Selection
from lakebill.pricing.assumptions import Assumptions
from lakebill.pricing.bill import Line, total_cost
from lakebill.pricing.month import DAYS_OF_WORK, month_workload
from lakebill.pricing.workload import NO_QUERIES
from lakebill.settings import Settings
from lakebill.showback import Spend

# Replays and rules take far longer than sums, so they get the latest days with about this many.
RECENT_QUERIES = 500_000

_DAY = timedelta(days=1)


class LeftOutError(LakebillError):
    """The ledger cannot support one part of the report. The message says why, in one line."""


@dataclass(frozen=True)
class Scenario:
    title: str
    month: pricing.Month
    bill: pricing.Bill


@dataclass(frozen=True)
class Month:
    ledger: Ledger
    attributed: Spend | None  # None if there is nothing but storage to price
    bill: pricing.Bill
    bills_a_month: Decimal
    # SQL for the attributed queries. Each counts `weight` times in the bill.
    queries: str
    description: str
    scenarios: list[Scenario]  # if projected: this one, then each later one that was measured
    recent: Selection | None = None  # if observed
    recent_note: str | None = None

    @property
    def spend(self) -> Spend:
        if self.attributed is None:
            raise LeftOutError("The ledger has no queries.")
        return self.attributed

    @property
    def headline(self) -> Decimal | None:
        """The total, which is unknown, and not zero, where nothing could be priced."""
        return self.total if self.bill.lines or not self.bill.unpriced else None

    @property
    def total(self) -> Decimal:
        return self.bill.total * self.bills_a_month

    @property
    def engine_cost(self) -> Decimal:
        """What the queries themselves cost."""
        return self.cost_of(lambda line: line.driver in ("scan", "compute") and not line.idle)

    def cost_of(self, wanted: Callable[[Line], bool]) -> Decimal:
        return total_cost(filter(wanted, self.bill.lines)) * self.bills_a_month


def bills_a_month(days: Selection) -> Decimal:
    assert days.since and days.until
    return Decimal(DAYS_OF_WORK * 86_400) / Decimal((days.until - days.since).total_seconds())


def observed_month(settings: Settings, selection: Selection, *, masked: bool) -> Month:
    """Over whole days, or ten minutes' queries would pass for a month without a pause."""
    ledger = Ledger(settings.ledger_dir)
    with ledger.connect(selection) as db:
        days = db.sql("""
            SELECT created_at::DATE AS day, count(*) FROM queries GROUP BY day ORDER BY day DESC
            """).fetchall()
    if not days and selection != Selection():
        raise LakebillError(NO_QUERIES)
    if not days:
        db = ledger.connect()
        bill = pricing.price_observed(db, pricing.choose_plan(settings.plan, settings.cost_dir, db))
        return Month(
            ledger, None, bill, Decimal(1), "", "A month is storage alone, as audited.", []
        )
    start, last = (datetime.combine(days[at][0], time()) for at in (-1, 0))
    period = replace(
        selection,
        since=max(start, selection.since or start),
        until=min(last + _DAY, selection.until or datetime.max),  # noqa: DTZ901
    )
    spend = Spend(settings, period, masked=masked)
    seen = f"{start:%Y-%m-%d}"
    if last > start:
        seen = f"the {(last - start).days + 1:,} days from {seen} to {last:%Y-%m-%d}"

    recent, note, counted = period, None, 0
    for day, queries in days[:-1]:
        if (counted := counted + queries) >= RECENT_QUERIES:
            recent = replace(period, since=datetime.combine(day, time()))
            note = f"From the latest {counted:,} queries, those since {day}, taken as a month."
            break
    return Month(
        ledger,
        spend,
        pricing.price_observed(spend.db, spend.plan, period),
        bills_a_month(period),
        queries=f"(SELECT *, 1 AS weight FROM {spend.rows('spend')})",
        description=f"A month is {DAYS_OF_WORK} days like {seen}"
        + (f", with only the run {selection.run}." if selection.run else "."),
        scenarios=[],
        recent=recent,
        recent_note=note,
    )


def projected_month(
    settings: Settings, assumptions: Assumptions, scenario: str | None, *, masked: bool
) -> Month:
    spend, names = Spend(settings, masked=masked), list(assumptions.scenarios)
    name = scenario or assumptions.first_scenario
    workload = month_workload(spend.db, assumptions.month(name))

    scenarios = []
    for later in names[names.index(name) :]:
        month, title = assumptions.month(later), assumptions.scenarios[later].title or later
        if is_measured(spend.ledger, month):
            bill = pricing.price_month(spend.ledger, month, spend.plan)
            scenarios.append(Scenario(title, month, bill))

    sql = sql_beside(__file__, "projected").format(
        units=spend.costs.units_sql,
        scaled=workload.queries,
        arrivals=workload.arrivals,
        attributed=spend.rows("spend"),
    )
    spend.db.execute(sql, {"teams": [run.tags.get("team") for run in scenarios[0].month.recurring]})
    return Month(
        spend.ledger,
        spend,
        scenarios[0].bill,
        Decimal(1),
        queries="projected",
        description=f"A month is measured runs, repeated as often as assumed, at "
        f"{assumptions.scale} times their bytes (scenario {name}).",
        scenarios=scenarios,
    )


def is_measured(ledger: Ledger, month: pricing.Month) -> bool:
    with ledger.connect() as db:
        known = {word for run in db.sql("SELECT run_id, name FROM runs").fetchall() for word in run}
    return all(run.run_id in known for run in month.recurring)

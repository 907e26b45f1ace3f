"""The lab's measured runs as a priced month, for each scenario in cost/assumptions.toml."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from lakebill import duck, estimate, meter, pricing
from lakebill.lab.bench import Lab
from lakebill.lab.states import START

PER_BYTE, ALWAYS_ON = "athena", "cluster"
# A busier retailer has more sales, but no more stores, days or rows in a daily summary.
GROWTH = estimate.Growth(
    fixed_tables=("dim_*", "stores", "countries"), summary_tables=("agg_*", "rpt_*")
)


def month(lab: Lab, scenario: str) -> pricing.Month:
    return pricing.load_assumptions(lab.settings.cost_dir / "assumptions.toml").month(scenario)


def price(lab: Lab, scenario: str, plan: str, *, audit: str) -> pricing.Bill:
    """Price a scenario with the storage that the named audit found, and write its FOCUS rows."""
    meter.settle(lab.settings)
    assumed = _audited_month(lab, scenario, audit)
    bill = pricing.price_month(lab.ledger, assumed, pricing.load_plan(plan, lab.settings.cost_dir))
    pricing.write_focus(bill, focus_file(lab, scenario, plan), scenario=scenario)
    return bill


def project(lab: Lab, scenario: str, *, audit: str) -> pricing.Bill:
    """The per-byte month, with each run's bytes grown from its columns' sizes, not multiplied."""
    assumed = _audited_month(lab, scenario, audit)
    projector = estimate.Projector(lab.settings)
    recurring = []
    for run in assumed.recurring:
        growth = replace(GROWTH, scale=float(run.scale or assumed.scale))
        grown = projector.project(run.run_id, growth)
        recurring.append(replace(run, scale=Decimal(grown.factor)))
    plan = pricing.load_plan(PER_BYTE, lab.settings.cost_dir)
    return pricing.price_month(lab.ledger, replace(assumed, recurring=recurring), plan)


def times(lab: Lab, scenario: str, name: str, *, per: str) -> Decimal:
    """How often one line's run is assumed to happen for each of another's."""
    per_month = {run.name: run.per_month for run in month(lab, scenario).recurring}
    return per_month[name] / per_month[per]


def focus_folder(lab: Lab) -> Path:
    return lab.settings.work_dir / "focus"


def focus_file(lab: Lab, scenario: str, plan: str) -> Path:
    return focus_folder(lab) / f"{scenario}.{plan}.csv"


def cost_by_product(focus_path: Path) -> list[tuple[str, Decimal]]:
    with duck.connect() as db:
        db.read_csv(str(focus_path), all_varchar=True).create_view("focus")
        return db.sql(START.sql("focus/by_product")).fetchall()


def _audited_month(lab: Lab, scenario: str, audit: str) -> pricing.Month:
    return replace(month(lab, scenario), audit_id=lab.notebook.audits[audit])

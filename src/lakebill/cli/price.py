"""`lakebill price`, and what the other commands that price share with it."""

import tomllib
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lakebill.cli.collect import catch_up
from lakebill.cli.options import AsJson, PlanName, RunName, Scenario, Since, Until, selection
from lakebill.errors import LakebillError
from lakebill.terminal import print_json, progress

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from lakebill.ledger import Ledger, Selection
    from lakebill.settings import Settings

commands = typer.Typer()

ASSUMPTIONS_FILE = "assumptions.toml"

AsMonth = Annotated[
    bool, typer.Option("--month", help=f"Project a month from cost/{ASSUMPTIONS_FILE}.")
]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change the plan: compute.workers=8."),
]


@commands.command()
def price(
    plan: PlanName = None,
    changes: Changes = None,
    since: Since = None,
    until: Until = None,
    run: RunName = None,
    by_spender: Annotated[
        bool,
        typer.Option(
            "--by-spender", help="Lines by model, tile or job, not by client. FOCUS always is."
        ),
    ] = False,
    month: AsMonth = False,
    scenario: Scenario = None,
    bills: Annotated[
        list[Path] | None,
        typer.Option("--bill", metavar="PATH", help="Allocate a real bill: a FOCUS export."),
    ] = None,
    invoice: Annotated[
        str | None, typer.Option(metavar="TOTAL", help="Allocate a real invoice's total.")
    ] = None,
    focus: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write FOCUS 1.4, as .csv or .parquet.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Lines of text to show.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Price the ledger, or a month projected from it, under one plan; or allocate a real bill.

    Example: lakebill price --plan cluster --since 2026-10-01 --focus october.parquet
    """
    from lakebill import pricing
    from lakebill.pricing.focus.dataset import check_destination

    month, is_real = month or scenario is not None, bills or invoice is not None
    refuse_together({"--month": month, "--bill": bills, "--invoice": invoice})
    refuse_together({"--month": month, "--since, --until or --run": since or until or run})
    if focus:
        check_destination(focus, read_from=bills or ())
    settings, ledger = open_ledger(plan)
    chosen = selection(since, until, run)
    priced_plan = pricing.choose_plan(
        settings.plan, settings.cost_dir, ledger.connect(chosen), parse_changes(changes)
    )

    def observed(period: "Selection") -> pricing.Bill:
        db = ledger.connect(period)
        if not (by_spender or focus or is_real):  # attribution costs far more than pricing
            return pricing.price_observed(db, priced_plan, period)
        return pricing.price_observed(db, priced_plan, period, label(db, ledger, settings, period))

    if is_real:
        from lakebill.pricing.focus import allocation, real, report

        if bills:
            charged = real.read_bill(ledger.session(), bills)
            bill = observed(allocation.metered_period(ledger, charged, priced_plan, chosen))
        else:
            total, bill = parse_amount("--invoice", invoice or ""), observed(chosen)
            charged = real.invoice_total(ledger.session(), total, bill)
        allocated = allocation.allocate(charged, bill)
        if focus:
            allocation.write_allocation(allocated, focus)
        if as_json:
            print_json(report.allocation_document(allocated))
        else:
            report.print_allocation(allocated, limit=limit)
    else:
        if month:
            assumptions = pricing.load_assumptions(settings.cost_dir / ASSUMPTIONS_FILE)
            scenario = scenario or assumptions.first_scenario
            bill = pricing.price_month(ledger, assumptions.month(scenario), priced_plan)
        else:
            bill = observed(chosen)
        if focus:
            pricing.write_focus(bill, focus, scenario or "observed")
        if as_json:
            print_json(pricing.bill_document(bill))
        else:
            pricing.print_bill(bill, limit=limit)
    if focus:
        progress(f"Wrote {focus}.")


def open_ledger(plan: str | None = None) -> tuple["Settings", "Ledger"]:
    from lakebill.ledger import Ledger
    from lakebill.settings import load_settings

    settings = load_settings(plan=plan)
    catch_up(settings)
    return settings, Ledger(settings.ledger_dir)


def label(
    db: "DuckDBPyConnection", ledger: "Ledger", settings: "Settings", chosen: "Selection"
) -> str:
    """The queries with their spenders. Pricing and attribution know nothing of each other."""
    from lakebill import attribution

    attribution.attach(db, ledger, settings, chosen)
    return attribution.BY_SPENDER


def refuse_together(options: dict[str, object]) -> None:
    if len(given := [name for name, value in options.items() if value]) > 1:
        raise LakebillError(f"{given[0]} cannot be used with {given[1]}. Leave one out.")


def parse_pairs(option: str, pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise LakebillError(f"{option} {pair} has no value. Write it as {option} KEY=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs or ())


def parse_changes(pairs: list[str] | None) -> dict[str, Any]:
    return {key.strip(): parse_value(text) for key, text in parse_pairs("--set", pairs).items()}


def parse_value(text: str) -> Any:
    """As TOML, except that a word needs no quotes."""
    try:
        return tomllib.loads(f"value = {text}", parse_float=Decimal)["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()


def parse_amount(option: str, text: str) -> Decimal:
    try:
        if 0 < (amount := Decimal(text)) < 10**15:
            return amount
    except InvalidOperation:
        pass
    raise LakebillError(f"{option} needs a positive number such as 1234.5, not {text!r}.")

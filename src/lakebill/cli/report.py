"""`lakebill report`: the bill as one HTML file."""

from pathlib import Path
from typing import Annotated

import typer

from lakebill.cli.options import AsJson, PlanName, RunName, Scenario, Since, Until, selection
from lakebill.cli.price import open_ledger
from lakebill.errors import LakebillError
from lakebill.terminal import print_json, say

commands = typer.Typer()

DEFAULT_FILE = Path("report.html")


@commands.command()
def report(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write it.")] = DEFAULT_FILE,
    plan: PlanName = None,
    since: Since = None,
    until: Until = None,
    run: RunName = None,
    scenario: Scenario = None,
    prove: Annotated[
        bool, typer.Option("--prove", help="Run each finding's proof, on Trino.")
    ] = False,
    unmask: Annotated[
        bool, typer.Option("--unmask", help="Show SQL literals and e-mail addresses.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write one HTML file: the monthly cost, who spends it, and what would save the most.

    Example: lakebill report --out october.html --since 2026-10-01 --until 2026-11-01
    """
    if out.is_dir():
        raise LakebillError(f"{out} is a folder. Name a file, such as {out / 'report.html'}.")

    from lakebill import report as library
    from lakebill.units import format_money

    period = selection(since, until, run) if since or until or run else None
    settings, _ = open_ledger(plan)
    built = library.build(settings, period, scenario, masked=not unmask, prove=prove)
    library.write_page(built, out)
    if as_json:
        print_json(library.report_document(built, out))
        return
    bill = built.month.bill
    say(
        f"A month costs {bill.currency} {format_money(built.month.headline)} on the plan "
        f"{bill.plan.name} (modelled). {built.month.description}"
    )
    for part, reason in built.left_out.items():
        say(f"Left out, {part.replace('_', ' ')}: {reason}")
    say(f"Wrote {out}.")

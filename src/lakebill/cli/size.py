"""`lakebill size`: cost against queueing delay."""

from pathlib import Path
from typing import Annotated

import typer

from lakebill.cli import price
from lakebill.cli.options import AsJson, RunName, Since, Until, selection
from lakebill.terminal import print_json
from lakebill.units import parse_duration

commands = typer.Typer()


@commands.command()
def size(
    plans: Annotated[
        list[str] | None,
        typer.Option("--plan", metavar="PLAN", help="A plan to compare. By default, all."),
    ] = None,
    changes: price.Changes = None,
    tries: Annotated[
        list[str] | None,
        typer.Option("--try", metavar="KEY=A,B", help="Values to replay: baseline_slots=0,100."),
    ] = None,
    since: Since = None,
    until: Until = None,
    run: RunName = None,
    fixes: Annotated[
        list[str] | None,
        typer.Option(
            "--fix", metavar="NAME=N", help="Size again, with NAME's bytes and CPU over N."
        ),
    ] = None,
    month: price.AsMonth = False,
    scenarios: Annotated[
        list[str] | None,
        typer.Option("--scenario", metavar="NAME", help="By default, the first and the last."),
    ] = None,
    demand: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Size a CSV of minute and slots instead.")
    ] = None,
    p95_delay: Annotated[
        str, typer.Option(metavar="TIME", help="The delay that 95% of queries must stay within.")
    ] = "10s",
    max_delay: Annotated[
        str, typer.Option(metavar="TIME", help="The delay that all must stay within.")
    ] = "15m",
    every_option: Annotated[bool, typer.Option("--all", help="List every configuration.")] = False,
    as_json: AsJson = False,
) -> None:
    """Replay the workload on many plans and sizes, and show cost against queueing delay.

    Example: lakebill size --since 2026-10-01 --fix uk_store_week=16
    """
    from lakebill import pricing
    from lakebill.pricing import sizing, sizing_report, what_if
    from lakebill.pricing.candidates import Goal
    from lakebill.pricing.month import month_workload
    from lakebill.pricing.workload import observed_workload

    month = month or bool(scenarios)
    observed = since or until or run or fixes
    price.refuse_together(
        {"--month": month, "--demand": demand, "--since, --until, --run or --fix": observed}
    )
    goal = Goal(*(parse_duration(text).total_seconds() for text in (p95_delay, max_delay)))
    tried = {
        key.strip().removeprefix("compute."): [*map(price.parse_value, values.split(","))]
        for key, values in price.parse_pairs("--try", tries).items()
    }
    settings, ledger = price.open_ledger()
    compared = pricing.load_comparable_plans(
        plans or (), settings.cost_dir, settings.plan, price.parse_changes(changes)
    )

    if month:
        assumptions = pricing.load_assumptions(settings.cost_dir / price.ASSUMPTIONS_FILE)
        names = scenarios or [assumptions.first_scenario, [*assumptions.scenarios][-1]]
        workloads = {n: month_workload(ledger.connect(), assumptions.month(n)) for n in names}
    elif demand:
        workloads = {demand.name: what_if.demand_workload(ledger.session(), demand)}
    else:
        chosen = selection(since, until, run)
        db = ledger.connect(chosen)
        workloads = {"today": observed_workload(db, chosen)}
        if falls := price.parse_pairs("--fix", fixes):
            labelled = observed_workload(db, chosen, price.label(db, ledger, settings, chosen))
            factors = {name: price.parse_amount("--fix", text) for name, text in falls.items()}
            workloads["optimised"] = what_if.improved(labelled, factors)

    sizings = {name: sizing.size(work, compared, goal, tried) for name, work in workloads.items()}
    if as_json:
        print_json(sizing_report.sizings_document(sizings))
    else:
        sizing_report.print_sizings(sizings, every_option=every_option or bool(tried))

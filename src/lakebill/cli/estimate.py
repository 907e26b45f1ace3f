"""`lakebill estimate`: what a statement would read and cost, without running it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lakebill.cli.collect import catch_up
from lakebill.cli.options import (
    AsJson,
    CatalogName,
    PlanName,
    RunName,
    Since,
    Until,
    selection,
    with_catalog,
)
from lakebill.errors import LakebillError
from lakebill.terminal import print_json, say
from lakebill.units import format_bytes, parse_bytes

if TYPE_CHECKING:
    from lakebill.settings import Settings

commands = typer.Typer()

PER_BYTE_PLANS = ("athena", "bigquery-on-demand")
MAX_SCALE = 1_000_000


@commands.command()
def estimate(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="One query or DML statement.")
    ] = None,
    schema: Annotated[
        str | None, typer.Option(metavar="NAME", help="For unqualified tables. In a lab: start.")
    ] = None,
    catalog: CatalogName = None,
    plan: PlanName = None,
    scale: Annotated[
        float, typer.Option(metavar="N", help="Project to N times the rows in each partition.")
    ] = 1,
    fixed: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Tables that --scale leaves alone, such as 'dim_*'."),
    ] = None,
    summary: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Tables that keep their rows, with larger totals."),
    ] = None,
    max_bytes: Annotated[
        str | None,
        typer.Option(
            metavar="SIZE", help="Exit 1 unless Trino would read at most this, say 10GiB."
        ),
    ] = None,
    recorded: Annotated[
        bool, typer.Option("--recorded", help="In place of FILE: model the ledger's logical bytes.")
    ] = False,
    since: Since = None,
    until: Until = None,
    run: RunName = None,
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="With --recorded, the statements to plan.")
    ] = 1_000,
    as_json: AsJson = False,
) -> None:
    """Say what a statement would read and cost, physical and logical, without running it.

    Example: lakebill estimate sql/tiles/uk_store_week.sql --scale 50 --fixed "dim_*"
    """
    from lakebill import estimate as library
    from lakebill.pricing import load_plan
    from lakebill.pricing.one_query import cost_of_reading, per_byte
    from lakebill.settings import load_settings
    from lakebill.sqltext.statement import read_sql

    settings = with_catalog(load_settings(), catalog)
    if recorded:
        if file or schema or plan or fixed or summary or max_bytes or scale != 1:
            raise LakebillError("--recorded takes no FILE, and none of the options for one.")
        catch_up(settings)
        metered = library.meter_recorded(settings, selection(since, until, run), limit)
        return print_json(metered) if as_json else library.print_metered(metered)
    if file is None or since or until or run:
        raise LakebillError(
            "Give a FILE of SQL; or --recorded, with any --since, --until or --run."
        )
    if not 1 <= scale <= MAX_SCALE:
        raise LakebillError(f"--scale must be from 1 to {MAX_SCALE:,}.")

    cap_bytes = None if max_bytes is None else parse_bytes(max_bytes)
    plans = [load_plan(name, settings.cost_dir) for name in ([plan] if plan else PER_BYTE_PLANS)]
    per_byte(plans[0])  # refuses any other before the work is done
    sql = read_sql(file)
    growth = library.Growth(scale, tuple(fixed or ()), tuple(summary or ()))
    found = library.Estimator(settings, growth).estimate(sql, schema or lab_schema(settings))
    physical, logical, tables = found.physical, found.logical, len(found.tables)
    costs = [
        library.Cost(
            priced.name,
            priced.currency,
            cost_of_reading(priced, physical.expected_bytes, logical.expected_bytes, tables),
            cost_of_reading(priced, physical.upper_bound_bytes, logical.upper_bound_bytes, tables),
        )
        for priced in plans
    ]
    refused = None if cap_bytes is None else found.refusal(cap_bytes)
    if as_json:
        print_json(library.estimate_document(found, costs) | {"refused": refused})
    else:
        library.print_estimate(found, costs)
        if cap_bytes is not None:
            say(f"\nRefused: {refused}" if refused else f"\nWithin {format_bytes(cap_bytes)}.")
    raise typer.Exit(1 if refused else 0)


def lab_schema(settings: "Settings") -> str | None:
    """In a lab whose URL names no schema, tiles read the project as it starts."""
    from lakebill.connections.coordinator import Coordinator
    from lakebill.lab.states import START
    from lakebill.settings import CONNECTION_FILE

    is_lab = (settings.state_dir / CONNECTION_FILE).exists()
    return START.schema if is_lab and not Coordinator(settings).schema else None

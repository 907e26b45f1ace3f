"""`lakebill columns`: who reads each column, and which nothing reads."""

from typing import Annotated

import typer

from lakebill.cli.collect import catch_up
from lakebill.cli.options import AsJson, RunName, Since, Until, selection
from lakebill.terminal import print_json

commands = typer.Typer()


@commands.command()
def columns(
    table: Annotated[
        str | None,
        typer.Argument(metavar="[TABLE]", help="A table's name, with or without its schema."),
    ] = None,
    since: Since = None,
    until: Until = None,
    run: RunName = None,
    limit: Annotated[
        int, typer.Option(min=0, metavar="N", help="Tables, the most read first. 0 is all.")
    ] = 20,
    unmask: Annotated[bool, typer.Option("--unmask", help="Show e-mail addresses.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show which columns are read, filtered or joined on, by whom, and which nothing reads.

    Example: lakebill columns shop.orders --since 2026-10-01
    """
    from lakebill.advice.estate import Estate
    from lakebill.advice.usage.column_map import column_map
    from lakebill.advice.usage.render import print_columns, print_tables
    from lakebill.settings import load_settings

    settings = load_settings()
    catch_up(settings)
    estate = Estate(settings, selection(since, until, run), masked=not unmask)
    found = column_map(estate, table, limit or None)
    (print_json if as_json else print_columns if table else print_tables)(found)

"""`lakebill lab`: run the lab's step scripts."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from lakebill.cli.options import AsJson
from lakebill.terminal import print_json, progress, say

commands = typer.Typer()


@commands.command()
def lab(
    step: Annotated[list[int] | None, typer.Argument(help="Steps to run; all by default.")] = None,
    as_json: AsJson = False,
) -> None:
    """Meter, price and optimise the lab's lakehouse.

    Starts the servers if they are down. Each step loads what it lacks, and can be repeated.

    Example: lakebill lab 5
    """
    from lakebill.lab import steps
    from lakebill.lab.bench import open_lab
    from lakebill.lab.claims import ClaimError

    steps.check_known(step or [])
    failed_claim = None
    with open_lab() as opened, redirect_stdout(sys.stderr if as_json else sys.stdout):
        try:
            for number in step or steps.scripts():
                steps.run(opened, number)
        except ClaimError as error:
            failed_claim = str(error)
            progress(f"Failed: {error}")
    if as_json:
        print_json(
            {
                "optimisations": list(opened.notebook.optimisations.values()),
                "month": opened.notebook.month or None,
                "failed": failed_claim,
            }
        )
    elif not (step or failed_claim):
        say("\n`lakebill report` writes all of this to report.html, a page to share.")
    raise typer.Exit(1 if failed_claim else 0)

"""`lakebill import`: exported query history, into the ledger."""

from pathlib import Path
from typing import Annotated

import typer

from lakebill.cli.options import AsJson
from lakebill.errors import LakebillError

commands = typer.Typer()


@commands.command("import")
def import_history(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH", help="JSON or CSV files, gzip, or folders.")
    ],
    as_json: AsJson = False,
) -> None:
    """Load exported query history: Trino, BigQuery or Athena.

    Importing twice changes nothing. Bad records are named while the good ones load, and the exit
    status is then 1.

    Example: lakebill import events/ jobs.csv.gz
    """
    from lakebill import history
    from lakebill.history import render
    from lakebill.ledger import Ledger
    from lakebill.settings import load_settings
    from lakebill.terminal import print_json

    outcome = history.import_paths(Ledger(load_settings().ledger_dir), paths)
    if outcome.rejected and not outcome.recognised:
        others = f" And {outcome.rejected - 1:,} more faults." if outcome.rejected > 1 else ""
        raise LakebillError(f"Nothing was imported. {outcome.rejections[0]}{others}")
    render.print_diagnostics(outcome)
    if as_json:
        print_json(render.as_json(outcome))
    else:
        render.print_outcome(outcome)
    raise typer.Exit(1 if outcome.rejected else 0)

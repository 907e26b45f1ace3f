"""`lakebill sweep`: plan the removal of what no table needs, then apply, restore or purge."""

from pathlib import Path
from typing import Annotated

import typer

from lakebill.cli.options import AsJson
from lakebill.cli.storage import Catalogs, Inventory, Prefix
from lakebill.errors import LakebillError

commands = typer.Typer()


@commands.command()
def sweep(
    catalogs: Catalogs = None,
    prefix: Prefix = None,
    inventory: Inventory = None,
    grace: Annotated[
        str | None,
        typer.Option(
            metavar="AGE",
            help="Leave what was written this recently: longer than your slowest write. "
            "Default: 7d.",
        ),
    ] = None,
    sole_owner: Annotated[
        bool,
        typer.Option(
            "--sole-owner",
            help="State that these catalogs list every table under the prefix, "
            "so that owner-less folders may go too.",
        ),
    ] = False,
    apply: Annotated[
        Path | None, typer.Option(metavar="PLAN", help="Move a plan's objects to quarantine.")
    ] = None,
    restore: Annotated[
        Path | None, typer.Option(metavar="PLAN", help="Bring its quarantine back.")
    ] = None,
    purge: Annotated[
        Path | None, typer.Option(metavar="PLAN", help="Delete its quarantine for good.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Plan the removal of orphan files and owner-less folders. Planning deletes nothing.

    Example: lakebill sweep --catalog prod --prefix s3://lake/warehouse --sole-owner
    """
    from lakebill import sweep as sweeping
    from lakebill.settings import load_settings
    from lakebill.terminal import print_json
    from lakebill.units import parse_duration

    settings = load_settings(prefix=prefix)
    offered = {sweeping.apply: apply, sweeping.restore: restore, sweeping.purge: purge}
    chosen = [(action, path) for action, path in offered.items() if path]
    if len(chosen) > 1:
        raise LakebillError("Give only one of --apply, --restore and --purge.")
    if chosen:
        if inventory:
            raise LakebillError("--inventory is for making a plan. Leave it out to carry one out.")
        [(action, path)] = chosen
        sweeping.require_terms(
            path,
            prefix=prefix,
            catalogs=catalogs,
            grace=None if grace is None else parse_duration(grace),
            sole_owner=sole_owner or None,
        )
        outcome = action(settings, path)
        refused = outcome.refused
        print_json(outcome) if as_json else sweeping.print_outcome(outcome)
    else:
        plan = sweeping.plan(
            settings,
            grace=sweeping.DEFAULT_GRACE if grace is None else parse_duration(grace),
            sole_owner=sole_owner,
            catalogs=catalogs or (),
            inventory=inventory,
        )
        refused = plan.refused
        print_json(sweeping.plan_as_json(plan)) if as_json else sweeping.print_plan(plan)
    raise typer.Exit(1 if refused else 0)

"""`lakebill publish`: the priced ledger as Iceberg tables."""

from typing import Annotated

import typer

from lakebill.cli.options import AsJson, PlanName
from lakebill.cli.price import label, open_ledger
from lakebill.terminal import print_json

commands = typer.Typer()


@commands.command()
def publish(
    namespace: Annotated[
        str, typer.Option(metavar="NAME", help="Where the tables go. It holds one ledger.")
    ] = "lakebill",
    catalog: Annotated[
        str | None, typer.Option(metavar="NAME", help="A catalog in .pyiceberg.yaml.")
    ] = None,
    plan: PlanName = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard what another ledger published there.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write the ledger, each query's cost and the FOCUS rows to Iceberg tables.

    Example: lakebill publish --catalog prod --namespace finops --plan cluster
    """
    from lakebill import pricing, showback
    from lakebill import publish as library
    from lakebill.connections.catalog import open_catalog
    from lakebill.ledger import Selection

    settings, ledger = open_ledger(plan)
    spend, everything = showback.Spend(settings), Selection()
    opened = open_catalog(settings, catalog)
    with ledger.connect() as db:
        labelled = label(db, ledger, settings, everything)
        bill = pricing.price_observed(db, spend.plan, everything, labelled)
    publication = library.publish(spend, bill, opened, namespace, replace=replace)
    if as_json:
        print_json(publication)
    else:
        library.print_publication(publication)

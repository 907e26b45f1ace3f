"""`lakebill storage`: what every object is for, and what it costs."""

from typing import Annotated

import typer

from lakebill.cli.options import AsJson, PlanName

commands = typer.Typer()

Catalogs = Annotated[
    list[str] | None,
    typer.Option(
        "--catalog",
        metavar="NAME",
        help="A catalog in PyIceberg's configuration. Repeat it for each that writes here.",
    ),
]
Prefix = Annotated[
    str | None,
    typer.Option(metavar="URI", help="An s3:// or local folder. Default: the catalog's warehouse."),
]
Inventory = Annotated[
    str | None,
    typer.Option(metavar="MANIFEST", help="An S3 Inventory's manifest.json, in place of listing."),
]


@commands.command()
def storage(
    catalogs: Catalogs = None,
    prefix: Prefix = None,
    inventory: Inventory = None,
    expire_after: Annotated[
        str, typer.Option(metavar="AGE", help="Show what snapshot expiry at this age would free.")
    ] = "7d",
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Rows in each list.")] = 10,
    plan: PlanName = None,
    as_json: AsJson = False,
) -> None:
    """Class every object in a warehouse, with its monthly cost and its way out.

    Example: lakebill storage --catalog prod --prefix s3://lake/warehouse
    """
    from lakebill.pricing import load_plan
    from lakebill.pricing.storage_tariff import storage_tariff
    from lakebill.settings import load_settings
    from lakebill.storage import audit, audit_as_json, print_audit
    from lakebill.terminal import print_json
    from lakebill.units import parse_duration

    settings = load_settings(prefix=prefix, plan=plan)
    price_plan = load_plan(settings.plan, settings.cost_dir)
    found = audit(
        settings,
        catalogs=catalogs or (),
        inventory=inventory,
        expire_after=parse_duration(expire_after),
    )
    tariff = storage_tariff(found, price_plan)
    if as_json:
        print_json(audit_as_json(found, tariff))
    else:
        print_audit(found, tariff, limit)

"""Options that several commands share."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from lakebill.errors import LakebillError

if TYPE_CHECKING:
    from lakebill.ledger import Selection
    from lakebill.settings import Settings

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of text.")]
Since = Annotated[
    str | None, typer.Option(metavar="TIME", help="From this ISO date or time (UTC by default).")
]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Up to, not including, this time.")]
RunName = Annotated[
    str | None, typer.Option("--run", metavar="RUN", help="One run: its id, or its name's latest.")
]
PlanName = Annotated[
    str | None, typer.Option("--plan", metavar="PLAN", help="A price plan's name or file.")
]
Scenario = Annotated[
    str | None, typer.Option(metavar="NAME", help="A scenario in cost/assumptions.toml.")
]
CatalogName = Annotated[
    str | None, typer.Option(metavar="NAME", help="The tables' catalog in .pyiceberg.yaml.")
]


def with_catalog(settings: "Settings", catalog: str | None) -> "Settings":
    """Another catalog does not take the configured one's properties."""
    if not catalog or catalog == settings.catalog:
        return settings
    return settings.model_copy(update={"catalog": catalog, "catalog_properties": {}})


def selection(since: str | None, until: str | None, run: str | None) -> "Selection":
    from lakebill.ledger import Selection

    start, end = parse_time(since), parse_time(until)
    if start and end and start >= end:
        raise LakebillError(f"--since {since} is not before --until {until}, which is exclusive.")
    return Selection(start, end, run)


def parse_time(text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise LakebillError(
            f"{text!r} is not a time. Write it like 2026-10-04 or 2026-10-04T06:00+01:00."
        ) from None
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment

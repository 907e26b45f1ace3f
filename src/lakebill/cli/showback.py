"""top, trace and diff."""

import re
from calendar import monthrange
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from lakebill.cli.options import AsJson, PlanName, RunName, Since, Until, parse_time, selection
from lakebill.cli.price import open_ledger
from lakebill.errors import LakebillError
from lakebill.terminal import print_json

if TYPE_CHECKING:
    from lakebill.ledger import Ledger, Selection
    from lakebill.showback import Spend

commands = typer.Typer()

TEXT_ROWS, JSON_ROWS = 20, 1_000

Days = Annotated[
    int | None,
    typer.Option(
        min=1, max=36_500, metavar="N", help="The last N days of the ledger, or to --until."
    ),
]
Limit = Annotated[
    int | None,
    typer.Option(
        min=0, max=10**9, metavar="N", help=f"Rows: {TEXT_ROWS}, or {JSON_ROWS} in JSON. 0 is all."
    ),
]
Unmask = Annotated[bool, typer.Option("--unmask", help="Show SQL literals and e-mail addresses.")]


@commands.command()
def top(
    by: Annotated[
        str,
        typer.Option(
            metavar="KEY",
            help="spender, model, test, tile, dashboard, job, user, team, owner, data_product, "
            "environment, tool, table, shape, day or tag:KEY.",
        ),
    ] = "spender",
    since: Since = None,
    until: Until = None,
    days: Days = None,
    run: RunName = None,
    plan: PlanName = None,
    limit: Limit = None,
    unmask: Unmask = False,
    as_json: AsJson = False,
) -> None:
    """Show who spends, and how much of the bill is attributed.

    Example: lakebill top --by tile --days 30
    """
    from lakebill import showback

    spend = _spend(plan, selection(since, until, run), days, unmask)
    report = showback.top(spend, by, _rows(limit, as_json))
    print_json(report) if as_json else showback.print_top(report)


@commands.command()
def trace(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A tile, any other row of `top`, or a query's id.")
    ],
    by: Annotated[
        str | None, typer.Option(metavar="KEY", help="What NAME is, if it could be several things.")
    ] = None,
    since: Since = None,
    until: Until = None,
    days: Days = None,
    run: RunName = None,
    plan: PlanName = None,
    limit: Limit = None,
    unmask: Unmask = False,
    as_json: AsJson = False,
) -> None:
    """List the queries behind one tile, and what each cost.

    Example: lakebill trace "Weekly revenue" --days 7
    """
    from lakebill import showback

    spend = _spend(plan, selection(since, until, run), days, unmask)
    report = showback.trace(spend, name, by, _rows(limit, as_json))
    print_json(report) if as_json else showback.print_trace(report)


@commands.command()
def diff(
    before: Annotated[
        str | None,
        typer.Argument(
            metavar="[BEFORE]", help="A run, a day, a month such as 2026-10, or FROM..UNTIL."
        ),
    ] = None,
    after: Annotated[
        str | None, typer.Argument(metavar="[AFTER]", help="The one to compare with it.")
    ] = None,
    since: Since = None,
    until: Until = None,
    days: Days = None,
    plan: PlanName = None,
    limit: Limit = None,
    unmask: Unmask = False,
    as_json: AsJson = False,
) -> None:
    """Explain why the bill moved between two runs or periods.

    With neither named, it compares the last 7 days, or those that the options choose, with as
    many before them.

    Example: lakebill diff 2026-09 2026-10
    """
    from lakebill import showback

    settings, ledger = open_ledger(plan)
    if before and after and not (since or until or days):
        earlier, later = _run_or_period(ledger, before), _run_or_period(ledger, after)
    elif before:
        raise LakebillError("Name two runs or periods, or else use --days, --since and --until.")
    else:
        earlier, later = showback.consecutive(ledger, selection(since, until, None), days)
    now = showback.Spend(settings, later, masked=not unmask)
    was = showback.Spend(settings, earlier, plan=now.plan, masked=not unmask)
    report = showback.diff(was, now, _rows(limit, as_json))
    print_json(report) if as_json else showback.print_diff(report)


def _spend(plan: str | None, chosen: "Selection", days: int | None, unmask: bool) -> "Spend":
    from lakebill import showback

    settings, ledger = open_ledger(plan)
    if days:
        chosen = showback.last_days(ledger, chosen, days)
    return showback.Spend(settings, chosen, masked=not unmask)


def _rows(limit: int | None, as_json: bool) -> int:
    return (JSON_ROWS if as_json else TEXT_ROWS) if limit is None else limit


def _run_or_period(ledger: "Ledger", text: str) -> "Selection":
    if ledger.run_id(text) is None:
        if ".." in text:
            since, until = text.split("..", 1)
            return selection(since or None, until or None, None)
        if re.fullmatch(r"2\d{3}-\d\d(-\d\d)?", text) and (start := parse_time(f"{text}-01"[:10])):
            is_day = len(text) == len("2026-10-04")
            days = 1 if is_day else monthrange(start.year, start.month)[1]
            return selection(start.isoformat(), (start + timedelta(days)).isoformat(), None)
    return selection(None, None, text)

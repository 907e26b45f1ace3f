"""`lakebill collect`: record every query, continuously."""

from typing import TYPE_CHECKING, Annotated

import typer

from lakebill.cli.options import AsJson, PlanName

if TYPE_CHECKING:
    import duckdb

    from lakebill.meter.collector import Collector
    from lakebill.meter.metrics import Tariff
    from lakebill.settings import Settings

commands = typer.Typer()


@commands.command()
def collect(
    host: Annotated[
        str, typer.Option(help="Listen here. Off loopback it needs LAKEBILL_COLLECTOR_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="Listen on this port.")] = 8742,
    poll: Annotated[
        bool, typer.Option("--poll", help="Poll LAKEBILL_TRINO_URL, with no event listener.")
    ] = False,
    interval: Annotated[
        str, typer.Option(metavar="DURATION", help="How often to update the ledger.")
    ] = "10s",
    once: Annotated[
        bool, typer.Option("--once", help="Update the ledger and exit, without listening.")
    ] = False,
    plan: PlanName = None,
    budget: Annotated[
        float | None,
        typer.Option(min=0, metavar="AMOUNT", help="A month's budget, for the alert rules."),
    ] = None,
    alert_rules: Annotated[
        bool, typer.Option("--alert-rules", help="Print Prometheus alert rules and exit.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Record every query on a Trino, from its events or by polling.

    Trino posts events to /v1/events and traces to /v1/traces. Prometheus reads /metrics.

    Example: lakebill collect --poll --budget 2000
    """
    import signal
    import threading
    from functools import partial

    from lakebill.meter import metrics
    from lakebill.meter.collector import Collector
    from lakebill.settings import load_settings
    from lakebill.terminal import progress, say
    from lakebill.units import parse_duration, utc_now

    if alert_rules:
        say(metrics.alert_rules().rstrip())
        return
    settings = load_settings(plan=plan)
    interval_seconds = max(parse_duration(interval).total_seconds(), 0.1)
    collector = Collector(settings, poll=poll)
    if once:
        collector.catch_up()
    else:
        price = partial(_tariff, settings, budget)
        price(collector.ledger.connect())  # so that a bad plan fails now, not at the first scrape
        stop = threading.Event()
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, lambda *_: stop.set())
        with collector.listening(
            host, port, lambda: metrics.ledger_metrics(collector.ledger, price, utc_now())
        ) as port:
            progress(f"Listening on http://{host}:{port}, recording into {settings.ledger_dir}.")
            collector.catch_up()
            collector.keep_up(interval_seconds, stop)
    _report(collector, as_json)
    if once and (collector.gaps or collector.tally.rejected):
        raise typer.Exit(1)


def catch_up(settings: "Settings") -> None:
    """For commands that read the ledger: take in what the lab's receiver holds, if anything."""
    if any((settings.ledger_dir / "journal").glob("[0-9]*")):
        from lakebill.meter import settle

        settle(settings)


def _tariff(
    settings: "Settings", budget: float | None, db: "duckdb.DuckDBPyConnection"
) -> "Tariff":
    from lakebill import pricing
    from lakebill.meter.metrics import Tariff

    plan = pricing.load_plan(settings.plan, settings.cost_dir)
    costs = pricing.query_costs(db, plan, None)
    return Tariff(plan.currency, costs.units_sql, costs.cost, budget)


def _report(collector: "Collector", as_json: bool) -> None:
    from lakebill.terminal import print_json, say

    tally = collector.tally
    if as_json:
        print_json(vars(tally) | {"gaps": collector.gaps})
    else:
        say(
            f"Queries recorded: {tally.imported:,}. Already in the ledger: {tally.duplicates:,}. "
            f"Rejected: {tally.rejected:,}. Gaps: {len(collector.gaps):,}."
        )

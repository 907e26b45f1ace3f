"""`lakebill prove`: whether two queries, or two dbt models, give the same answer."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lakebill.cli.estimate import lab_schema
from lakebill.cli.options import AsJson
from lakebill.errors import LakebillError
from lakebill.terminal import print_json
from lakebill.units import parse_bytes

commands = typer.Typer()


@commands.command()
def prove(
    before: Annotated[
        Path, typer.Argument(metavar="BEFORE", help="A query's file; with --model, a dbt project.")
    ],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="The same, rewritten.")],
    schema: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For unqualified tables and refs. In a lab: start."),
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Compare only these columns.")
    ] = None,
    max_bytes: Annotated[
        str, typer.Option(metavar="SIZE", help="Give up once the proof has read this much.")
    ] = "100GiB",
    float_tolerance: Annotated[
        float, typer.Option(metavar="X", help="Floats may differ by this share of their size.")
    ] = 1e-9,
    absolute_tolerance: Annotated[
        float, typer.Option(metavar="X", help="Or by this much, for sums that cancel to near 0.")
    ] = 0,
    time_zone: Annotated[
        str, typer.Option(metavar="ZONE", help="The session's time zone.")
    ] = "UTC",
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Run this dbt model of each project.")
    ] = None,
    target: Annotated[
        str, typer.Option(metavar="NAME", help="With --model: what dbt's target is called.")
    ] = "prod",
    variables: Annotated[
        str | None, typer.Option("--vars", metavar="YAML", help="With --model: as for dbt.")
    ] = None,
    start_snapshot: Annotated[
        int | None, typer.Option(metavar="ID", help="With --model: where incremental runs start.")
    ] = None,
    scratch: Annotated[
        str | None,
        typer.Option(metavar="SCHEMA", help="With --model: build here, not in a new one."),
    ] = None,
    requests: Annotated[
        bool, typer.Option(help="Wait some seconds more for the traces that count S3 requests.")
    ] = True,
    unmask: Annotated[bool, typer.Option("--unmask", help="Show e-mail addresses.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run two versions on the same snapshots, and say whether the answer is the same.

    It exits 0 for same, and 1 for different or unproven.

    Example: lakebill prove sql/shapes/5_date_key_as_text.sql sql/shapes/1_date_key.sql
    """
    import signal

    from lakebill import prove as library
    from lakebill.settings import load_settings
    from lakebill.sqltext.statement import read_sql

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a cancelled CI job cleans up too
    settings = load_settings()
    shared: dict[str, Any] = {
        "schema": schema or lab_schema(settings),
        "columns": column,
        "max_bytes": parse_bytes(max_bytes),
        "float_tolerance": float_tolerance,
        "absolute_tolerance": absolute_tolerance,
        "time_zone": time_zone,
    }
    if model:
        from lakebill.prove.models import prove_model

        proof = prove_model(
            settings,
            before,
            after,
            model,
            target=target,
            variables=_parse_variables(variables),
            start_snapshot=start_snapshot,
            scratch=scratch,
            **shared,
        )
    elif before.is_dir() or after.is_dir() or variables or start_snapshot or scratch:
        raise LakebillError("Give two files of SQL; or two dbt projects, and --model NAME.")
    else:
        proof = library.prove(settings, read_sql(before), read_sql(after), **shared)

    proof = proof if unmask else library.masked(proof)
    if not as_json:
        library.print_verdict(proof)
    proof = library.with_requests(settings, proof) if requests else proof
    (print_json if as_json else library.print_costs)(proof)
    raise typer.Exit(0 if proof.same else 1)


def _parse_variables(text: str | None) -> dict[str, Any]:
    import yaml

    try:
        return dict(yaml.safe_load(text or "{}"))
    except (yaml.YAMLError, TypeError, ValueError):
        raise LakebillError("Write --vars as dbt takes it: '{run_date: 2026-10-28}'.") from None

"""`lakebill advise`: waste, ranked by money, each with its fix."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lakebill.cli.options import (
    AsJson,
    CatalogName,
    PlanName,
    RunName,
    Scenario,
    Since,
    Until,
    selection,
    with_catalog,
)
from lakebill.cli.price import (
    ASSUMPTIONS_FILE,
    AsMonth,
    Changes,
    open_ledger,
    parse_amount,
    parse_changes,
    refuse_together,
)
from lakebill.cli.showback import Unmask
from lakebill.terminal import print_json, progress

if TYPE_CHECKING:
    from lakebill.advice.applying import Fixes

commands = typer.Typer()


@commands.command()
def advise(
    plan: PlanName = None,
    changes: Changes = None,
    since: Since = None,
    until: Until = None,
    run: RunName = None,
    month: AsMonth = False,
    scenario: Scenario = None,
    catalog: CatalogName = None,
    rules: Annotated[
        list[str] | None,
        typer.Option("--rule", metavar="RULE", help="Run only these: a,b or repeated."),
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="RULE", help="Leave these out: a,b or repeated.")
    ] = None,
    min_saving: Annotated[
        str, typer.Option(metavar="AMOUNT", help="Leave out what saves less than this a month.")
    ] = "0.01",
    prove: Annotated[
        bool, typer.Option("--prove", help="Run each rewrite beside its original, and compare.")
    ] = False,
    patch: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the patches, for `git apply`.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Patch your own files.")] = False,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Findings to show as text.")] = 20,
    unmask: Unmask = False,
    as_json: AsJson = False,
) -> None:
    """Find waste, ranked by its monthly cost, each with its evidence, its owner and its fix.

    Example: lakebill advise --since 2026-10-01 --prove --patch fixes.patch
    """
    from decimal import Decimal

    from lakebill import advice, pricing

    month = month or scenario is not None
    refuse_together({"--month": month, "--since, --until or --run": since or until or run})
    refuse_together({"--patch": patch, "--apply": apply})
    floor = parse_amount("--min-saving", min_saving) if min_saving.strip("0.") else Decimal(0)
    settings, ledger = open_ledger(plan)
    settings = with_catalog(settings, catalog)
    chosen = selection(since, until, run)
    assumptions = month and pricing.load_assumptions(settings.cost_dir / ASSUMPTIONS_FILE)
    found = advice.advise(
        settings,
        assumptions.month(scenario) if assumptions else chosen,
        pricing.choose_plan(
            settings.plan, settings.cost_dir, ledger.connect(chosen), parse_changes(changes)
        ),
        rules=_names(rules),
        skip=_names(skip),
        min_saving=floor,
        prove=prove,
        masked=not unmask,
    )
    remarks = _hand_over(advice.fixes(found.findings), patch) if patch or apply else []
    if as_json:
        print_json(advice.advice_document(found))
    else:
        advice.print_advice(found, limit=limit)
    for remark in remarks:
        progress(remark)
    if any(finding.proof and finding.proof.verdict == "different" for finding in found.findings):
        raise typer.Exit(1)


def _hand_over(fixes: "Fixes", path: Path | None) -> list[str]:
    """Write the patch to `path`, or with none apply it. Returns what to tell the user."""
    from lakebill.files import replacing

    left_out = [f"Left out {one.rule} on {one.subject}: {why}." for one, why in fixes.left_out]
    counts = f"fixes: {len(fixes.included):,}, files: {len(fixes.patch.texts):,}"
    if path:
        with replacing(path) as draft:
            draft.write_bytes(fixes.patch.diff().encode())
        return [*left_out, f"Wrote {path} ({counts}), for `git apply` in {fixes.patch.root}."]
    fixes.patch.apply()
    return [*left_out, f"Applied the patches ({counts})."]


def _names(given: list[str] | None) -> list[str]:
    return [name for text in given or () for name in text.split(",")]

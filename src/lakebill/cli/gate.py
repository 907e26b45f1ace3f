"""`lakebill gate`: fail when a dbt project or a tile reads more than it did."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lakebill.cli.options import AsJson, PlanName
from lakebill.errors import LakebillError
from lakebill.terminal import print_json, say

if TYPE_CHECKING:
    from lakebill.gate import Measurement, Policy
    from lakebill.gate.selectors import Selectors
    from lakebill.settings import Settings

commands = typer.Typer()


@commands.command()
def gate(
    update: Annotated[bool, typer.Option("--update", help="Accept what is measured now.")] = False,
    against: Annotated[
        str | None, typer.Option(metavar="REF", help="Measure this git ref as the baseline.")
    ] = None,
    project_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The dbt project; by default, this folder.")
    ] = None,
    select: Annotated[
        list[str] | None,
        typer.Option("--select", "-s", metavar="NODES", help="As dbt's, and tile:NAME."),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="NODES", help="Leave out these nodes or tiles.")
    ] = None,
    selector: Annotated[
        str | None, typer.Option(metavar="NAME", help="One of selectors.yml.")
    ] = None,
    comment: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write Markdown for a pull request.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    plan: PlanName = None,
    as_json: AsJson = False,
) -> None:
    """Fail if a model, test or tile reads more than cost/baseline.json allows.

    Meters a full build, an incremental build and each tile. cost/gate.toml sets the rest.

    Example: lakebill gate --against origin/main --comment gate.md
    """
    from lakebill import gate as library
    from lakebill.files import replacing
    from lakebill.gate.money import check_plan
    from lakebill.gate.selectors import Selectors
    from lakebill.pricing import load_plan
    from lakebill.settings import load_settings

    if update and against:
        raise LakebillError("--against uses no baseline file, so there is none to --update.")
    settings = load_settings(plan=plan)
    policy = library.load_policy(settings.cost_dir)
    prices = load_plan(settings.plan, settings.cost_dir)
    check_plan(policy, prices)
    selectors = Selectors(select or (), exclude or (), selector)
    folder, path = project_dir or policy.project_dir, settings.cost_dir / "baseline.json"

    if against:
        if folder is None and _is_lab():
            raise LakebillError("The lab's data never moves, so leave out --against.")
        from lakebill.gate.project import measure_against

        baseline, measured = measure_against(settings, policy, folder or Path(), selectors, against)
    else:
        try:
            kept = library.Baseline.read(path)
        except LakebillError:
            if not update or selectors != Selectors():  # a whole update also ends a merge conflict
                raise
            kept = None
        with _subject(settings, policy, folder) as (conditions, measure):
            if kept and not update:
                kept.require_conditions(conditions)  # before minutes of measuring
            measured = measure(selectors)
        baseline = kept if kept and not update else library.accept(kept, measured, policy)
        if update:
            baseline.write(path)

    verdict = library.judge(baseline, measured, policy, prices, new_fails=not against)
    for out, render in ((comment, library.markdown_comment), (junit, library.junit_xml)):
        if out:
            with replacing(out) as draft:
                draft.write_text(render(verdict), encoding="utf-8")
    if as_json:
        print_json(verdict)
    else:
        if update:
            say(f"Wrote {len(baseline.items)} items to {path}.")
        library.print_verdict(verdict)
    raise typer.Exit(0 if verdict.passed else 1)


@contextmanager
def _subject(
    settings: "Settings", policy: "Policy", folder: Path | None
) -> Iterator[tuple[dict[str, str], Callable[["Selectors"], "Measurement"]]]:
    """The conditions of the lab or the user's project, and how to measure it."""
    if folder is None and _is_lab():
        from lakebill.lab import guard
        from lakebill.lab.bench import open_lab

        with open_lab() as lab:
            yield guard.conditions(lab), partial(guard.measure, lab)
    else:
        from lakebill.gate import project

        measure = partial(project.measure, settings, policy, folder or Path())
        yield project.conditions(settings, policy), measure


def _is_lab() -> bool:
    return Path("chapters").is_dir() and Path("stack/versions.env").is_file()

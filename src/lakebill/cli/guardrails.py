"""`lakebill guardrails`: Trino's configuration for byte caps and partition filters."""

from pathlib import Path
from typing import Annotated

import typer

from lakebill.cli.options import AsJson
from lakebill.errors import LakebillError
from lakebill.terminal import print_json, print_table, say

commands = typer.Typer()


@commands.command()
def guardrails(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The roles and filters, in TOML.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the files into this new folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write Trino's configuration for byte caps by role, and for required partition filters.

    Example: lakebill guardrails cost/guardrails.toml --out work/guardrails
    """
    from lakebill import guardrails as library

    configs = library.config_files(library.read_policy(file))
    if out:
        if out.exists() and any(out.iterdir()):
            raise LakebillError(f"{out} has files in it, and none is replaced. Name a new folder.")
        for config in configs:
            (out / config.name).parent.mkdir(parents=True, exist_ok=True)
            (out / config.name).write_text(config.text, encoding="utf-8")
    if as_json:
        print_json({"files": configs})
    elif out:
        rows = ([str(out / config.name), config.instruction, config.purpose] for config in configs)
        print_table(["file", "in Trino's folder", "for"], rows, text_columns=(0, 1, 2))
    else:
        for config in configs:
            say(f"==> {config.instruction}: {config.purpose}\n{config.text}")

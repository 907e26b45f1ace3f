"""The command line. Commands parse, call the library and render; heavy imports wait until then."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import NoReturn

import typer

from lakebill.cli import (
    advise,
    collect,
    columns,
    course,
    estimate,
    gate,
    guardrails,
    history,
    init,
    lab,
    meter,
    price,
    prove,
    publish,
    report,
    showback,
    size,
    stack,
    storage,
    sweep,
)
from lakebill.duck import stopping_at_ctrl_c
from lakebill.errors import LakebillError
from lakebill.terminal import print_json, progress

INTERRUPTED = "Interrupted. The ledger is whole, and running this again completes the work."

app = typer.Typer(
    help="Meter, trace, price and cut a lakehouse's bill: same answer, fewer bytes.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in (
    *(init, stack, lab, course),
    *(meter, collect, history, showback),
    *(price, size, estimate, prove, guardrails, publish),
    *(storage, sweep, advise, columns, gate, report),
):
    app.add_typer(module.commands)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads would spin
    gc.set_threshold(50_000)  # importing libraries makes many objects, and no garbage
    try:
        with _naming_a_damaged_ledger_file(), stopping_at_ctrl_c():
            app(prog_name="lakebill")
    except (LakebillError, OSError) as error:
        progress(f"Error: {error}")
        _tell_scripts(str(error))
        sys.exit(error.exit_code if isinstance(error, LakebillError) else LakebillError.exit_code)
    except KeyboardInterrupt:
        _exit_interrupted()
    except SystemExit as leaving:
        if isinstance(cause := leaving.__context__, typer.TyperException):  # bad usage, printed
            _tell_scripts(cause.format_message())
        elif cause and isinstance(cause.__context__, KeyboardInterrupt):
            _exit_interrupted()
        raise


def _exit_interrupted() -> NoReturn:
    progress(f"\n{INTERRUPTED}")
    _tell_scripts(INTERRUPTED)
    sys.exit(130)


def _tell_scripts(message: str) -> None:
    if "--json" in takewhile(lambda word: word != "--", sys.argv):
        print_json({"error": message})


@contextmanager
def _naming_a_damaged_ledger_file() -> Iterator[None]:
    """DuckDB meets such a file in the middle of any query, and does not say which it was."""
    try:
        yield
    except Exception as error:
        if (duckdb := sys.modules.get("duckdb")) and isinstance(error, duckdb.Error):
            from lakebill.ledger import Ledger
            from lakebill.settings import load_settings

            Ledger(load_settings().ledger_dir).verify()
        raise

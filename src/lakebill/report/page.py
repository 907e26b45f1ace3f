"""A report as one page with no script and no link outside it, and as JSON."""

import csv
import io
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lakebill.files import replacing
from lakebill.report.building import Report
from lakebill.report.diffs import diff_lines
from lakebill.report.drill import Branch, with_rest
from lakebill.sqltext import mask_emails
from lakebill.units import format_bytes, format_count, format_money, utc_now

_SPENDERS_ON_TOP = 5
_LEVELS = ("team", "dashboard", "spender", "query")


def write_page(report: Report, path: Path) -> None:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Whatever part a text comes from, this is the one way onto the page.
        finalize=_masked if report.masked else None,
    )
    templates.filters |= {
        "money": format_money,
        "bytes": format_bytes,
        "count_of": format_count,
        "percent_of": _percent_of,
        "diff_lines": partial(diff_lines, masked=report.masked),
    }
    page = templates.get_template("page.html").render(
        vars(report),
        best_savings=report.best_savings,
        top_spenders=with_rest(report.tree, _SPENDERS_ON_TOP),
        currency=report.month.bill.currency,
        csv_link=f"data:text/csv;charset=utf-8,{quote(tree_as_csv(report.tree))}",
        written_at=utc_now(),
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def report_document(report: Report, path: Path) -> dict[str, Any]:
    """The first screen."""
    return {
        "file": path,
        "file_bytes": path.stat().st_size,
        "plan": report.month.bill.plan.name,
        "currency": report.month.bill.currency,
        "month": report.month.description,
        "monthly_cost": report.month.headline,
        "spenders": [{"name": each.name, "cost": each.cost} for each in report.tree.branches],
        "best_savings": [
            {"name": step.title, "monthly_saving": step.saving} for step in report.best_savings
        ],
        "left_out": report.left_out,
    }


def tree_as_csv(tree: Branch) -> str:
    """The leaves, which add up to the month."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_LEVELS, "monthly_cost"])
    for path in tree.walk():
        if not (leaf := path[-1]).branches:
            names = [branch.name for branch in path] + [""] * (len(_LEVELS) - len(path))
            writer.writerow([*map(_cell, names), "" if leaf.cost is None else f"{leaf.cost:.8f}"])
    return text.getvalue()


def _cell(text: str) -> str:
    """A spreadsheet would run what starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _masked(value: object) -> object:
    return mask_emails(value) if type(value) is str else value


def _percent_of(part: Decimal | float | None, whole: Decimal | float | None) -> float:
    return round(100 * float(part or 0) / float(whole), 2) if whole else 0

"""A verdict for the terminal, for a pull request and for a CI server."""

import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from xml.etree import ElementTree

from lakebill.gate.causes import listed
from lakebill.gate.money import Spending
from lakebill.gate.verdict import METERS, Change, Verdict
from lakebill.sqltext import mask_emails
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes, format_count, format_money

_COMMENT_ROWS = 15
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#$@]|(?<![^\W_])_|_(?![^\W_])")


def print_verdict(verdict: Verdict) -> None:
    if moved := _moved(verdict):
        print_table(_headers(verdict), map(_cells, moved), text_columns=(0, 1))
        say()
    for change in moved:
        if why := _why(change):
            say(f"{change.name}: {why}")
    for line in (*map(_budget, verdict.budgets), _summary(verdict), *verdict.notes):
        say(line)
    say(f"\n{_headline(verdict)}")


def markdown_comment(verdict: Verdict) -> str:
    moved = _moved(verdict)
    lines = [f"**lakebill gate.** {_text(_headline(verdict))}", ""]
    lines += [_summary(verdict), ""]
    if moved:
        rows = [[*_cells(change), _why(change)] for change in moved[:_COMMENT_ROWS]]
        header, *body = (
            f"| {' | '.join(map(_text, row))} |"
            for row in ([*_headers(verdict), "likely cause"], *rows)
        )
        lines += [header, "|---|---|--:|--:|--:|--:|---|", *body, ""]
    if len(moved) > _COMMENT_ROWS:
        lines += [f"The job's log has {len(moved) - _COMMENT_ROWS} more.", ""]
    if verdict.budgets:
        lines += [*(f"- {_text(_budget(budget))}" for budget in verdict.budgets), ""]
    return "\n".join([*lines, f"<sub>{_text(' '.join(verdict.notes))}</sub>", ""])


def junit_xml(verdict: Verdict) -> str:
    """One test case for each item, budget and node or tile that failed."""
    cases = [
        *(
            (change.name.partition(" ")[0], change.name, change.fails, _sentence(change))
            for change in verdict.items
        ),
        *(
            (
                "budget",
                f"{budget.team or 'everyone'} per {budget.per}",
                budget.fails,
                _budget(budget),
            )
            for budget in verdict.budgets
        ),
        *(("run", name, True, "It failed. The job's log says why.") for name in verdict.failures),
    ]
    counts = {"tests": str(len(cases)), "failures": str(sum(case[2] for case in cases))}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="lakebill gate", errors="0")
    for kind, name, fails, message in cases:
        case = ElementTree.SubElement(suite, "testcase", classname=kind, name=_plain(name))
        if fails:
            ElementTree.SubElement(case, "failure", message=_plain(message)).text = _plain(message)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def _moved(verdict: Verdict) -> list[Change]:
    """Failures first, and of those the costliest."""

    def rank(change: Change) -> tuple[bool, Decimal, int]:
        rise = (change.monthly_after or Decimal(0)) - (change.monthly_before or 0)
        return not change.fails, -rise, (change.baseline_bytes or 0) - (change.scanned_bytes or 0)

    return sorted((change for change in verdict.items if change.status != "same"), key=rank)


def _headline(verdict: Verdict) -> str:
    if verdict.passed:
        return "Passed: no code reads more than it may."
    failing = {
        status: [item.name for item in verdict.items if item.fails and item.status == status]
        for status in ("grew", "new", "unmeasured")
    }
    reasons = {
        "the run failed at": verdict.failures,
        "more is read by": failing["grew"],
        "the baseline lacks": failing["new"],
        "a measurement is missing for": failing["unmeasured"],
        "the budget is not met for": [b.team or "everyone" for b in verdict.budgets if b.fails],
    }
    found = "; ".join(f"{reason} {listed(names)}" for reason, names in reasons.items() if names)
    is_growth = failing["grew"] or failing["new"]
    remedy = " If that is meant, --update the baseline, or allow it in gate.toml."
    return f"Failed: {found}.{remedy if is_growth else ''}"


def _summary(verdict: Verdict) -> str:
    counts = Counter(item.status for item in verdict.items).most_common()
    month = _move(verdict.monthly_before, verdict.monthly_after, format_money)
    return (
        f"{len(verdict.items)} items: {', '.join(f'{n} {status}' for status, n in counts)}. "
        f"A month in {verdict.currency}: {month}."
    )


def _headers(verdict: Verdict) -> list[str]:
    return ["item", "status", "physical", "logical", "requests", f"{verdict.currency} a month"]


def _cells(change: Change) -> list[str]:
    cells = [change.name, change.status]
    for meter, unit in METERS.items():
        show = format_bytes if unit == "bytes" else format_count
        sides = [getattr(item, meter) for item in (change.before, change.after) if item]
        cells.append(_move(sides[0], sides[-1], show))
    return [*cells, _move(change.monthly_before, change.monthly_after, format_money)]


def _move(before: Decimal | None, after: Decimal | None, show: Callable[..., str]) -> str:
    return show(after) if show(before) == show(after) else f"{show(before)} -> {show(after)}"


def _why(change: Change) -> str:
    parts = (change.renamed_from and f"Renamed from {change.renamed_from}", change.cause)
    return " ".join(f"{part}." for part in parts if part)


def _sentence(change: Change) -> str:
    _, status, physical, logical, requests, _ = _cells(change)
    return f"{status}: physical {physical}, logical {logical}, requests {requests}. {_why(change)}"


def _budget(budget: Spending) -> str:
    def amount(value: Decimal) -> str:
        in_bytes = budget.unit == "bytes"
        return format_bytes(float(value)) if in_bytes else f"{budget.unit} {format_money(value)}"

    start = f"Budget for {budget.team or 'everyone'}, {amount(budget.budget)} a {budget.per}:"
    if budget.spent is None:
        return f"{start} cannot be checked, since no item is theirs or one is unmeasured."
    return f"{start} {'over' if budget.fails else 'within'}, at {amount(budget.spent)}."


def _plain(text: str) -> str:
    return mask_emails("".join(c if c.isprintable() else " " for c in text)).strip()


def _text(text: str) -> str:
    """Markdown that shows `text`. GitHub finds a mention even after a backslash."""
    escaped = _MARKUP.sub(r"\\\g<0>", _plain(text).replace("->", "→"))
    return escaped.replace("@", "@\u200b")

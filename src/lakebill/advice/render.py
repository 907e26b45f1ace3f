"""Advice as text and as JSON."""

import os
from collections import defaultdict
from decimal import Decimal
from typing import Any

from lakebill.advice.advising import Advice
from lakebill.advice.finding import Finding
from lakebill.patching import Patch
from lakebill.prove import Proof
from lakebill.showback.figures import known_sum
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes, format_count, format_money

_OVERLAPS_NAMED = 3
_ROWS_SHOWN = 4


def advice_document(advice: Advice) -> dict[str, Any]:
    return {
        "plan": advice.plan.name,
        "currency": advice.plan.currency,
        "monthly_cost": advice.monthly_cost,
        "monthly_saving": advice.monthly_saving,
        "frees_capacity": advice.frees_capacity,
        "findings": [_finding_document(finding, advice.masked) for finding in advice.findings],
        "rules_run": advice.rules_run,
        "not_run": [{"rule": rule, "reason": why} for rule, why in advice.not_run.items()],
        "notes": advice.notes,
    }


def _finding_document(finding: Finding, masked: bool) -> dict[str, Any]:
    document = {name: value for name, value in vars(finding).items() if name != "draft"}
    if patch := finding.patch:
        document["patch"] = {"files": _files(patch), "diff": None if masked else patch.diff()}
    return document


def print_advice(advice: Advice, *, limit: int = 20) -> None:
    shown, rest = advice.findings[:limit], advice.findings[limit:]
    for rank, finding in enumerate(shown, 1):
        _print_finding(rank, finding, advice)
    if advice.findings:
        rows = [
            [
                str(rank),
                found.rule,
                found.subject,
                _whose(found),
                format_money(found.monthly_saving),
            ]
            for rank, found in enumerate(shown, 1)
        ]
        if rest:
            more = known_sum([finding.monthly_saving for finding in rest])
            rows.append(["", f"{len(rest):,} more (--limit)", "", "", format_money(more)])
        rows.append(["", "total", "", "", format_money(advice.monthly_saving)])
        headers = ["#", "rule", "subject", "owner", f"{advice.plan.currency} a month"]
        print_table(headers, rows, text_columns=(1, 2, 3))
    else:
        say(f"No findings. Rules that ran: {len(advice.rules_run)}.")
    say()
    say(
        f"Savings are modelled under the plan {advice.plan.name}, where the month's queries cost "
        f"{_money(advice.monthly_cost, advice)}."
    )
    if advice.frees_capacity:
        say(
            f"{_money(advice.frees_capacity, advice)} of the saving frees capacity rather than "
            "cash: that time is billed until the plan is resized. See `lakebill size`."
        )
    for note in advice.notes:
        say(note)
    by_reason = defaultdict(list)
    for rule, reason in advice.not_run.items():
        by_reason[reason].append(rule)
    for reason, rules in by_reason.items():
        say(f"Not run: {', '.join(rules)}: {reason}.")


def _print_finding(rank: int, finding: Finding, advice: Advice) -> None:
    say(f"{rank}. {finding.subject}: {finding.summary}")
    fix = list(finding.steps)
    if finding.patch:
        fix.append(f"A patch to {', '.join(_files(finding.patch))} (--patch FILE or --apply).")
        fix += [] if advice.masked else [finding.patch.diff()]
    for label, texts in {
        "Saves": [_saving(finding, advice)],
        "Evidence": finding.evidence,
        "Fix": fix,
        "Gives up": [finding.gives_up],
        "Misses": [finding.no_longer_sees] if finding.no_longer_sees else [],
        "Proof": _proof_lines(finding.proof) if finding.proof else [],
    }.items():
        for at, line in enumerate(line for text in texts for line in text.splitlines()):
            say(f"   {'' if at else label:<9} {line}")
    say()


def _saving(finding: Finding, advice: Advice) -> str:
    if finding.monthly_saving is None:
        cost = finding.monthly_cost
        return f"An unknown part of {_money(cost, advice)} a month." if cost else "Unknown."
    text = f"{_money(finding.monthly_saving, advice)} a month"
    if (capacity := format_money(finding.frees_capacity)) != "0.00":
        is_all = capacity == format_money(finding.monthly_saving)
        text += f", {'all' if is_all else capacity} of it capacity rather than cash"
    if finding.overlaps and finding.saving_alone != finding.monthly_saving:
        named, others = finding.overlaps[:_OVERLAPS_NAMED], finding.overlaps[_OVERLAPS_NAMED:]
        after = "; ".join(named) + (f"; {len(others):,} more" if others else "")
        text += f" after other fixes ({after}), and {format_money(finding.saving_alone)} alone"
    return f"{text}."


def _proof_lines(proof: Proof) -> list[str]:
    lines = [f"{proof.verdict}: {proof.reason}"]
    for name, side in (("Before", proof.before), ("After", proof.after)):
        if side.query_ids:
            lines.append(
                f"{name} (measured): {format_bytes(side.scanned_bytes)}, "
                f"{format_count(side.cpu_seconds, 2)} s of CPU, "
                f"{format_count(side.wall_seconds, 2)} s, {format_count(side.requests)} requests."
            )
    return (
        lines
        + proof.notes
        + [
            f"Only {row.side}: {', '.join('NULL' if v is None else v for v in row.values)}"
            for row in proof.sample[:_ROWS_SHOWN]
        ]
    )


def _money(amount: Decimal | None, advice: Advice) -> str:
    return (
        "an unknown amount" if amount is None else f"{advice.plan.currency} {format_money(amount)}"
    )


def _whose(finding: Finding) -> str:
    return ", ".join(filter(None, (finding.team, finding.owner))) or "none"


def _files(patch: Patch) -> list[str]:
    return [os.path.relpath(file.path) for file in patch.texts]

"""Running the rules, and turning their drafts into ranked findings."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from lakebill import pricing
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft, Finding, Rule
from lakebill.advice.proofs import proof_of
from lakebill.advice.rules import RULES
from lakebill.advice.savings import Saving, cash_share, savings_alone, savings_in_turn
from lakebill.errors import LakebillError
from lakebill.ledger import Selection
from lakebill.prove import Proof
from lakebill.settings import Settings
from lakebill.showback.figures import known_sum

DEFAULT_MIN_SAVING = Decimal("0.01")


@dataclass(frozen=True)
class Advice:
    plan: pricing.Plan
    findings: list[Finding]  # by saving, and last those whose saving is unknown
    monthly_cost: Decimal | None  # of the workload's queries, without idle time
    rules_run: list[str]
    not_run: dict[str, str]  # each rule's reason
    notes: list[str]
    masked: bool

    @property
    def monthly_saving(self) -> Decimal | None:
        return known_sum([finding.monthly_saving for finding in self.findings])

    @property
    def frees_capacity(self) -> Decimal:
        return sum((finding.frees_capacity for finding in self.findings), Decimal(0))


class _Candidate(NamedTuple):
    rule: str
    draft: Draft
    saving_alone: Decimal | None
    proof: Proof | None = None


def advise(
    settings: Settings,
    workload: Selection | pricing.Month | None = None,
    plan: pricing.Plan | None = None,
    *,
    rules: Collection[str] = (),
    skip: Collection[str] = (),
    min_saving: Decimal = DEFAULT_MIN_SAVING,
    prove: bool = False,
    masked: bool = True,
) -> Advice:
    """Advise on an observed period, by default the whole ledger, or on a projected month."""
    chosen = _chosen_rules(rules, skip)
    estate = Estate(settings, workload, plan, masked=masked)
    return advise_on(estate, chosen, min_saving=min_saving, prove=prove)


def advise_on(
    estate: Estate,
    rules: Iterable[Rule] = RULES,
    *,
    min_saving: Decimal = DEFAULT_MIN_SAVING,
    prove: bool = False,
) -> Advice:
    """Where fixes overlap, the earlier rule is credited first."""
    drafts: dict[str, list[Draft]] = {}
    not_run = {}
    for rule in rules:
        try:
            drafts[rule.__name__] = [*drafts.get(rule.__name__, ()), *rule(estate)]
        except LakebillError as reason:  # an input is missing, or a server went away
            not_run[rule.__name__] = str(reason).rstrip(".")

    kept, left_out = _worth_reporting(estate, drafts, min_saving)
    if prove:
        kept = [_proved(estate, candidate) for candidate in kept]
    in_order = [candidate.draft for candidate in kept]
    in_turn = savings_in_turn(estate.workload, in_order)
    on_queries = sum((saving.engine for saving in in_turn if saving), Decimal(0))
    idle_share = 1 - cash_share(estate.workload, in_order, on_queries)
    findings = [
        _finding(estate, *pair, kept, idle_share) for pair in zip(kept, in_turn, strict=True)
    ]
    findings.sort(key=_rank)

    notes = [*estate.workload.notes, *map(estate.shown, dict.fromkeys(estate.notes)), *left_out]
    cost = known_sum([shape.monthly_cost for shape in estate.shapes])
    return Advice(estate.plan, findings, cost, list(drafts), not_run, notes, estate.masked)


def _worth_reporting(
    estate: Estate, drafts: dict[str, list[Draft]], min_saving: Decimal
) -> tuple[list[_Candidate], list[str]]:
    """In the order of the rules, and then of their savings. Also notes on the rest."""
    drafted = [(rule, draft) for rule in drafts for draft in drafts[rule]]
    live = [(rule, draft) for rule, draft in drafted if not draft.is_past]
    savings = savings_alone(estate.workload, [draft for _, draft in live])
    kept, notes = [], []
    for (rule, draft), saving in zip(live, savings, strict=True):
        at_most = saving.total if saving else draft.monthly_cost
        if at_most is None or (at_most > 0 and at_most >= min_saving):
            kept.append(_Candidate(rule, draft, saving.total if saving else None))
    if past := len(drafted) - len(live):
        notes.append(f"Left out: {past:,} about queries that have stopped running.")
    if small := len(live) - len(kept):
        notes.append(
            f"Left out: {small:,} that would save nothing, or under {estate.plan.currency} "
            f"{min_saving} a month (--min-saving)."
        )
    turns = {rule: turn for turn, rule in enumerate(drafts)}
    return sorted(kept, key=lambda one: (turns[one.rule], -(one.saving_alone or 0))), notes


def _proved(estate: Estate, candidate: _Candidate) -> _Candidate:
    rule, draft, *_ = candidate
    proof = proof_of(estate, rule, draft)
    if proof and proof.verdict == "different":  # a wrong answer saves nothing
        return _Candidate(rule, replace(draft, effects=(), about=draft.shapes), None, proof)
    return candidate._replace(proof=proof)


def _chosen_rules(only: Collection[str], skip: Collection[str]) -> list[Rule]:
    names = [rule.__name__ for rule in RULES]
    wanted, unwanted = (
        {name.strip().lower().replace("-", "_") for name in s} for s in (only, skip)
    )
    if unknown := (wanted | unwanted) - set(names):
        raise LakebillError(f"There is no rule {min(unknown)!r}. Choose from {', '.join(names)}.")
    return [rule for rule in RULES if rule.__name__ in (wanted or set(names)) - unwanted]


def _rank(finding: Finding) -> tuple[bool, Decimal, Decimal]:
    saving, cost = finding.monthly_saving, finding.monthly_cost
    return saving is None, -(saving or Decimal(0)), -(cost or Decimal(0))


def _finding(
    estate: Estate,
    candidate: _Candidate,
    saving: Saving | None,
    kept: Sequence[_Candidate],
    idle_share: Decimal,
) -> Finding:
    (rule, draft, saving_alone, proof), shown = candidate, estate.shown
    costliest = max(draft.shapes, key=lambda shape: shape.monthly_cost or 0, default=None)
    owned = draft.owned_like or costliest
    total, capacity, earlier = None, Decimal(0), []
    if saving:
        # A fix that no longer pays for itself once others are made would not be made.
        total, earlier = max(saving.total, Decimal(0)), [kept[at] for at in saving.overlaps]
        capacity = round(min(max(saving.engine * idle_share, capacity), total), 10)
    return Finding(
        rule=rule,
        subject=shown(draft.subject),
        summary=shown(draft.summary),
        team=shown(owned.team) if owned and owned.team else None,
        owner=shown(owned.owner) if owned and owned.owner else None,
        evidence=list(map(shown, draft.evidence)),
        monthly_saving=total,
        saving_alone=saving_alone,
        monthly_cost=draft.monthly_cost,
        frees_capacity=capacity,
        overlaps=[shown(f"{one.rule}: {one.draft.subject}") for one in earlier],
        steps=list(map(shown, draft.steps)),
        patch=draft.patch,
        gives_up=shown(draft.gives_up),
        no_longer_sees=draft.no_longer_sees and shown(draft.no_longer_sees),
        proof=proof,
        draft=draft,
    )

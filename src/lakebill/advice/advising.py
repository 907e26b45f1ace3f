"""Running the rules, and turning their drafts into ranked findings."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from lakebill import pricing
from lakebill.advice.estate import Estate, MissingInputError
from lakebill.advice.finding import Draft, Finding
from lakebill.advice.proofs import with_proof
from lakebill.advice.rules import RULES, Rule
from lakebill.advice.savings import Saving, savings_alone, savings_in_turn
from lakebill.errors import LakebillError
from lakebill.ledger import Selection
from lakebill.pricing.shapes import Capacity, Cluster, PerByte
from lakebill.settings import Settings
from lakebill.showback.figures import known_sum
from lakebill.sqltext import mask_emails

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
    drafted: list[tuple[str, Draft]] = []
    run, not_run = [], {}
    for rule in rules:
        try:
            drafted += [(rule.__name__, draft) for draft in rule(estate)]
            run.append(rule.__name__)
        except MissingInputError as reason:
            not_run[rule.__name__] = str(reason).rstrip(".")

    alone = savings_alone(estate.workload, [draft for _, draft in drafted])
    kept = [
        (*pair, saving)
        for pair, saving in zip(drafted, alone, strict=True)
        if _is_worth_it(pair[1], saving, min_saving)
    ]
    kept.sort(key=lambda item: (run.index(item[0]), -item[2].total if item[2] else 0))
    labels = [f"{rule}: {draft.subject}" for rule, draft, _ in kept]
    in_turn = savings_in_turn(estate.workload, [draft for _, draft, _ in kept])
    findings = [
        _finding(estate, rule, draft, alone, saving, labels)
        for (rule, draft, alone), saving in zip(kept, in_turn, strict=True)
    ]
    findings.sort(key=_rank)
    if prove:
        findings = [with_proof(estate, finding) for finding in findings]

    notes = [*estate.workload.notes, *dict.fromkeys(estate.notes)]
    if not isinstance(estate.plan.compute, PerByte):
        notes.append("Assumed: a query's CPU and running time fall in step with its bytes.")
    if small := len(drafted) - len(kept):
        notes.append(
            f"Left out: {small:,} that would save nothing, or under {estate.plan.currency} "
            f"{min_saving} a month (--min-saving)."
        )
    cost = known_sum([shape.monthly_cost for shape in estate.shapes])
    return Advice(estate.plan, findings, cost, run, not_run, notes, estate.masked)


def _chosen_rules(only: Collection[str], skip: Collection[str]) -> list[Rule]:
    names = [rule.__name__ for rule in RULES]
    wanted, unwanted = (
        {name.strip().lower().replace("-", "_") for name in s} for s in (only, skip)
    )
    if unknown := (wanted | unwanted) - set(names):
        raise LakebillError(f"There is no rule {min(unknown)!r}. Choose from {', '.join(names)}.")
    return [rule for rule in RULES if rule.__name__ in (wanted or set(names)) - unwanted]


def _is_worth_it(draft: Draft, saving: Saving | None, min_saving: Decimal) -> bool:
    at_most = draft.monthly_cost if saving is None else saving.total
    return at_most is None or (at_most > 0 and at_most >= min_saving)


def _rank(finding: Finding) -> tuple[bool, Decimal, Decimal]:
    saving, cost = finding.monthly_saving, finding.monthly_cost
    return saving is None, -(saving or Decimal(0)), -(cost or Decimal(0))


def _finding(
    estate: Estate,
    rule: str,
    draft: Draft,
    alone: Saving | None,
    saving: Saving | None,
    labels: Sequence[str],
) -> Finding:
    shown = mask_emails if estate.masked else str
    owned = draft.owned_like or max(
        draft.shapes, key=lambda shape: shape.monthly_cost or 0, default=None
    )
    # A fix that no longer pays for itself once others are made would not be made.
    total = saving and max(saving.total, Decimal(0))
    is_capacity = saving and total and _is_paid_anyway(estate.plan)
    return Finding(
        rule=rule,
        subject=shown(draft.subject),
        summary=shown(draft.summary),
        team=shown(owned.team) if owned and owned.team else None,
        owner=shown(owned.owner) if owned and owned.owner else None,
        evidence=list(map(shown, draft.evidence)),
        monthly_saving=total,
        saving_alone=alone and alone.total,
        monthly_cost=draft.monthly_cost,
        frees_capacity=saving.engine if saving and is_capacity else Decimal(0),
        overlaps=[shown(labels[at]) for at in saving.overlaps] if saving else [],
        steps=list(map(shown, draft.steps)),
        patch=draft.patch,
        gives_up=shown(draft.gives_up),
        no_longer_sees=draft.no_longer_sees and shown(draft.no_longer_sees),
        proof=None,
        draft=draft,
    )


def _is_paid_anyway(plan: pricing.Plan) -> bool:
    compute = plan.compute
    has_baseline = isinstance(compute, Capacity) and compute.baseline_slots > 0
    return has_baseline or isinstance(compute, Cluster)

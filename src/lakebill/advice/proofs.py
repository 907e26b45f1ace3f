"""Proving drafts' rewrites. One that cannot be tried is unproven, and the others go on."""

from lakebill import prove
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.errors import LakebillError
from lakebill.terminal import progress


def proof_of(estate: Estate, rule: str, draft: Draft) -> prove.Proof | None:
    if draft.prove is None:
        return None

    progress(f"Proving {rule} on {estate.shown(draft.subject)}")
    try:
        proof = prove.with_requests(estate.settings, draft.prove())
    except LakebillError as error:
        proof = prove.Proof("unproven", estate.shown(str(error)))
    return prove.masked(proof) if estate.masked else proof

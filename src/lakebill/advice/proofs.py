"""Proving findings' rewrites. One that cannot be tried is unproven, and the others go on."""

from dataclasses import replace

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Finding
from lakebill.errors import LakebillError
from lakebill.terminal import progress


def with_proof(estate: Estate, finding: Finding) -> Finding:
    if finding.draft.prove is None:
        return finding
    from lakebill import prove

    progress(f"Proving {finding.rule} on {finding.subject}")
    try:
        proof = prove.with_requests(estate.settings, finding.draft.prove())
    except LakebillError as error:
        proof = prove.Proof("unproven", str(error))
    return replace(finding, proof=prove.masked(proof) if estate.masked else proof)

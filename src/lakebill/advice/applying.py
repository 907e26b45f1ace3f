"""The findings' patches as one, to write out or to apply."""

from collections.abc import Iterable
from dataclasses import dataclass

from lakebill.advice.finding import Finding
from lakebill.patching import Patch


@dataclass(frozen=True)
class Fixes:
    patch: Patch
    included: list[Finding]
    left_out: list[tuple[Finding, str]]  # with the reason


def fixes(findings: Iterable[Finding]) -> Fixes:
    """Without any whose proof was tried and did not say `same`, or that overlap an earlier one."""
    sound, left_out = [], []
    for finding in findings:
        if finding.patch and finding.proof and finding.proof.verdict != "same":
            left_out.append((finding, f"its proof says {finding.proof.verdict}"))
        elif finding.patch:
            sound.append((finding, finding.patch))
    patch, overlapping = Patch.together(patch for _, patch in sound)
    clash = "a finding above it changes the same text, so advise again after that one"
    left_out += [(finding, clash) for finding, own in sound if own in overlapping]
    return Fixes(patch, [finding for finding, own in sound if own not in overlapping], left_out)

"""A partitioning or sort order that does not serve the filters which readers really use."""

from collections.abc import Iterator

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft


def mismatched_layout(estate: Estate) -> Iterator[Draft]:
    estate.require("estimator")  # before the imports, which are slow
    from lakebill.advice.layout.drafting import rewrite_draft
    from lakebill.advice.layout.matching import mismatches

    for found in estate.shared(mismatches):
        if not found.compaction:
            summary = f"Its readers filter by {found.column}, and its layout does not follow that."
            yield rewrite_draft(found.study, found.outcome, summary, [found.evidence()])

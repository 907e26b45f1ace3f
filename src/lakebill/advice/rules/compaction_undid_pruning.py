"""Files were skipped only because of the order they were written in, until they were merged."""

from collections.abc import Iterator

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft


def compaction_undid_pruning(estate: Estate) -> Iterator[Draft]:
    estate.require("estimator")  # before the imports, which are slow
    from lakebill.advice.layout.drafting import rewrite_draft
    from lakebill.advice.layout.matching import mismatches

    for found in estate.shared(mismatches):
        if compaction := found.compaction:
            history = (
                f"The compaction of {compaction.at:%Y-%m-%d %H:%M} UTC took the rows in such files "
                f"from {compaction.share_before:.0%} of the table to {compaction.share_after:.0%}."
            )
            summary = f"Compaction merged the files that filters on {found.column} used to skip."
            yield rewrite_draft(found.study, found.outcome, summary, [found.evidence(), history])

"""Partitions so fine that their files stay small, however often they are compacted."""

from collections.abc import Iterator

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.units import format_bytes

MIN_PARTITIONS = 500
FEWER = 4  # times, at least


def too_many_partitions(estate: Estate) -> Iterator[Draft]:
    estate.require("estimator")  # before the imports, which are slow
    from lakebill.advice.layout.drafting import rewrite_draft
    from lakebill.advice.layout.study import first_few, studies
    from lakebill.estimate.physical import SMALL_FILE_BYTES

    suspects = [
        study
        for study in estate.shared(studies)
        if study.file_count >= MIN_PARTITIONS and study.has_small_files
        if study.partitions >= MIN_PARTITIONS
        and study.size_bytes * estate.scale < study.partitions * SMALL_FILE_BYTES
    ]
    for study in first_few(suspects, "too many partitions"):
        partitions, coarser = study.partitions, study.design.coarser(study.table)
        fewer = [d for d in coarser if study.rewritten(d).partitions * FEWER <= partitions]
        if (outcome := study.best(fewer)) and outcome.monthly_bytes_saved >= 0:
            evidence = (
                f"It is {study.design.describe(study.table)}, into {partitions:,} "
                f"partitions of {format_bytes(study.size_bytes / partitions)} on average."
            )
            summary = "Its partitions are too fine for compaction to make their files large."
            yield rewrite_draft(study, outcome, summary, [evidence])

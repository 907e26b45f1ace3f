"""Partitions so fine that their files stay small, however often they are compacted."""

from collections.abc import Iterator

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.units import format_bytes

MIN_PARTITIONS = 500
FEWER = 4  # times, at least


def too_many_partitions(estate: Estate) -> Iterator[Draft]:
    _ = estate.estimator  # the imports wait for it, since they are slow
    from lakebill.advice.layout.drafting import rewrite_draft
    from lakebill.advice.layout.matching import MIN_PARTITION_BYTES
    from lakebill.advice.layout.study import studies

    for study in estate.shared(studies):
        if study.file_count < MIN_PARTITIONS or not study.has_small_files:
            continue
        partitions = study.rewritten(study.design).partitions
        mean_bytes = study.size_bytes / partitions
        if partitions < MIN_PARTITIONS or mean_bytes * float(estate.scale) > MIN_PARTITION_BYTES:
            continue
        fewer = (
            d
            for d in study.design.coarser(study.table)
            if study.rewritten(d).partitions * FEWER <= partitions
        )
        if (outcome := study.best(fewer)) and outcome.monthly_bytes_saved >= 0:
            evidence = (
                f"It is {study.design.describe(study.table)}, into {partitions:,} partitions of "
                f"{format_bytes(mean_bytes)} on average."
            )
            summary = "Its partitions are too fine for compaction to make their files large."
            yield rewrite_draft(study, outcome, summary, [evidence])

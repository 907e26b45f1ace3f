"""Many small files in each partition: each costs a request, and Trino reads it whole."""

from collections.abc import Iterator

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.units import format_bytes

MIN_FILES = 50
MIN_FILES_A_PARTITION = 4


def small_files(estate: Estate) -> Iterator[Draft]:
    estate.require("estimator")  # before the imports, which are slow
    from lakebill.advice.layout.drafting import rewrite_draft
    from lakebill.advice.layout.study import first_few, studies

    suspects = [
        study
        for study in estate.shared(studies)
        if study.file_count >= MIN_FILES and study.has_small_files and not study.is_rebuilt
        if study.file_count >= study.partitions * MIN_FILES_A_PARTITION
    ]
    for study in first_few(suspects, "small files"):
        # Readers that skip files by their statistics may lose more than the others gain.
        if (outcome := study.best([study.design])) and outcome.monthly_bytes_saved >= 0:
            mean = format_bytes(study.size_bytes / study.file_count)
            evidence = f"It has {study.file_count:,} files of {mean} on average."
            summary = "Its files are small, and compacting them would save bytes or requests."
            yield rewrite_draft(study, outcome, summary, [evidence])

"""A join that puts out many times the rows that its query read."""

from collections.abc import Iterator

from lakebill.advice.effort import billing_remark, efforts
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.units import format_count


def join_fan_out(estate: Estate) -> Iterator[Draft]:
    for effort in efforts(estate, "joined_rows", lacking="the rows that joins put out"):
        if effort.fans_out:
            yield Draft(
                subject=effort.shape.subject,
                summary="A join multiplies its rows.",
                evidence=[
                    f"{effort.method}: it reads "
                    f"{format_count(effort.scanned_rows)} rows, one join puts out "
                    f"{format_count(effort.joined_rows)}, and it takes "
                    f"{format_count(effort.cpu_seconds, 1)} s of CPU.",
                    *billing_remark(estate),
                ],
                steps=[
                    "Run it under EXPLAIN ANALYZE, and find the join with the most output rows.",
                    "Add the part of the key that is missing, or aggregate each side to the key "
                    "before joining. A window function can often replace a self-join.",
                ],
                gives_up="Nothing, unless every pair of rows is wanted. If the key was "
                "incomplete, the answer changes: it was counting rows many times.",
                about=[effort.shape],
            )

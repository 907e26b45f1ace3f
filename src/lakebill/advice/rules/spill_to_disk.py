"""A query that outgrows memory on most of its runs."""

from collections.abc import Iterator

from lakebill.advice.effort import billing_remark, efforts
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.units import MIB, format_bytes

MIN_BYTES = 100 * MIB
MIN_SHARE_OF_SCAN = 0.1


def spill_to_disk(estate: Estate) -> Iterator[Draft]:
    for effort in efforts(estate, "spilled_bytes", lacking="the bytes that queries spilled"):
        floor_bytes = max(MIN_BYTES, MIN_SHARE_OF_SCAN * (effort.scanned_bytes or 0))
        if (effort.spilled_bytes or 0) >= floor_bytes:
            yield Draft(
                subject=effort.shape.subject,
                summary="It spills to disk.",
                evidence=[
                    f"{effort.method}: it reads "
                    f"{format_bytes(effort.scanned_bytes)} and spills "
                    f"{format_bytes(effort.spilled_bytes)}.",
                    *billing_remark(estate),
                ],
                steps=[
                    "Filter rows and drop wide columns before the join, sort or GROUP BY that "
                    "spills, and remove any ORDER BY that nothing needs.",
                    "If it must keep them all, run it one partition at a time.",
                ],
                gives_up="Nothing, or one statement becomes several.",
                about=[effort.shape],
            )

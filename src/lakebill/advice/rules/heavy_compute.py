"""Far more CPU for each byte than the workload's other queries take, for a reason in its SQL."""

from collections.abc import Iterator
from statistics import median

from sqlglot import exp

from lakebill.advice.effort import billing_remark, efforts
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.units import GIB, format_bytes

MIN_RATIO = 20
MIN_CPU_SECONDS = 60
MIN_PEERS = 10

_PARSING = (
    *(exp.RegexpLike, exp.RegexpExtract, exp.RegexpReplace),
    *(exp.JSONExtract, exp.JSONExtractScalar),
)
_REMEDIES: dict[tuple[type[exp.Expr], ...], str] = {
    (exp.Join,): "Its joins may multiply rows: aggregate each side to the key before joining.",
    (exp.Window,): "Each window sorts its rows: filter first, and share one PARTITION BY.",
    _PARSING: "It parses text on every run: store the parsed values as columns.",
    (exp.Distinct,): "DISTINCT keeps every value: aggregate earlier, or count approximately.",
}


def heavy_compute(estate: Estate) -> Iterator[Draft]:
    measured = [
        (effort, (effort.cpu_seconds or 0) * GIB / effort.scanned_bytes)
        for effort in efforts(estate, "cpu_seconds", lacking="each query's CPU or slot time")
        if effort.scanned_bytes
    ]
    for source in sorted({effort.shape.source for effort, _ in measured}):  # meters differ
        peers = [(effort, rate) for effort, rate in measured if effort.shape.source == source]
        usual = median(rate for _, rate in peers)
        for effort, rate in peers if len(peers) >= MIN_PEERS else ():
            is_heavy = rate >= MIN_RATIO * usual and (effort.cpu_seconds or 0) >= MIN_CPU_SECONDS
            tree = effort.shape.tree if is_heavy and not effort.fans_out else None
            if steps := [step for kinds, step in _REMEDIES.items() if tree and tree.find(*kinds)]:
                yield Draft(
                    subject=effort.shape.subject,
                    summary="It computes far more than it reads.",
                    evidence=[
                        f"{effort.method}: "
                        f"{effort.cpu_seconds:,.0f} s of CPU for "
                        f"{format_bytes(effort.scanned_bytes)}. That is {rate:,.0f} s a GiB, "
                        f"where the workload's median statement takes {usual:,.1f}.",
                        *billing_remark(estate),
                    ],
                    steps=steps,
                    gives_up="An approximate count its exactness, and a stored column its storage.",
                    about=[effort.shape],
                )

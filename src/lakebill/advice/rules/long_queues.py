"""Queries that are slow because they wait for capacity, not because of what they do."""

from collections.abc import Iterator

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.files import sql_beside

MIN_DAYS = 3
MIN_SECONDS = 10
MIN_QUERIES = 20
MIN_SHARE = 0.05


def long_queues(estate: Estate) -> Iterator[Draft]:
    estate.require_days(MIN_DAYS)
    basis = estate.workload.basis
    for pool in estate.fetch(
        sql_beside(__file__, "long_queues"),
        min_seconds=MIN_SECONDS,
        min_queries=MIN_QUERIES,
        min_share=MIN_SHARE,
        min_days=MIN_DAYS,
    ):
        hour, busiest = f"{pool['hour']:02}:00 UTC", ", ".join(pool["busiest"] or ["unknown"])
        yield Draft(
            subject=f"pool {pool['pool']}",
            summary="Queries wait longer than they run.",
            evidence=[
                f"{basis}: {pool['waiting']:,} of its {pool['queries']:,} queries did, on "
                f"{pool['days']:,} days. Their median wait was {pool['wait_seconds']:,.0f} s.",
                f"The worst hour starts at {hour}. The busiest in it: {busiest}.",
            ],
            steps=[
                f"Move scheduled work away from {hour}, or into a pool of its own.",
                "Only then add capacity: `lakebill size` shows what each size does to the wait.",
            ],
            gives_up="Work that is moved finishes later.",
        )

"""A stage in which one task does far more than the others, and the query waits for it."""

from collections.abc import Iterator

from lakebill.advice.effort import billing_remark, efforts
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft

MIN_RATIO = 5
MIN_SECONDS = 10
MIN_SHARE_OF_RUN = 0.5


def skewed_stage(estate: Estate) -> Iterator[Draft]:
    lacking = "the times of stages that ran as several tasks"
    for effort in efforts(estate, "slowest_task_seconds", lacking=lacking):
        slowest, typical = effort.slowest_task_seconds or 0, effort.typical_task_seconds or 0
        run_seconds = effort.run_seconds or 0
        if slowest >= max(MIN_RATIO * typical, MIN_SECONDS, MIN_SHARE_OF_RUN * run_seconds):
            yield Draft(
                subject=effort.shape.subject,
                summary="One task holds up a stage.",
                evidence=[
                    f"{effort.method}: the stage's slowest task "
                    f"takes {slowest:,.1f} s of CPU and its typical one {typical:,.1f} s, in a "
                    f"query that runs for {run_seconds:,.1f} s. More workers would not help.",
                    *billing_remark(estate),
                ],
                steps=[
                    "Count the rows for each value of its join, GROUP BY and PARTITION BY keys. "
                    "Look for NULL, or a default value, far ahead of the rest.",
                    "Filter that value out earlier, handle it in a branch of its own, or add a "
                    "second column to the key.",
                ],
                gives_up="Some plainness in the SQL. The CPU time stays much the same.",
                about=[effort.shape],
            )

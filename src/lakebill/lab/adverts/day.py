"""A day's work: runs that were measured once, and how often each is assumed to happen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lakebill import pricing
from lakebill.lab.course import Project, Spent
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes


@dataclass(frozen=True)
class Job:
    spent: Spent
    per_day: float = 1

    @property
    def daily_bytes(self) -> float:
        return self.spent.scanned_bytes * self.per_day


@dataclass(frozen=True)
class Day:
    jobs: Sequence[Job]

    @classmethod
    def recorded(cls, project: Project, per_day: Mapping[str, float]) -> "Day":
        """From the project's latest runs of these names."""
        return cls([Job(project.spent(name), times) for name, times in per_day.items()])

    @property
    def scanned_bytes(self) -> float:
        return sum(job.daily_bytes for job in self.jobs)

    @property
    def recurring(self) -> list[pricing.Recurring]:
        return [job.spent.daily(job.per_day) for job in self.jobs]

    def show(self, heading: str) -> None:
        total_bytes = self.scanned_bytes
        rows = [
            [
                job.spent.name,
                format_bytes(job.spent.scanned_bytes),
                f"{job.per_day:,g}",
                format_bytes(job.daily_bytes),
                f"{job.daily_bytes / (total_bytes or 1):.1%}",
            ]
            for job in sorted(self.jobs, key=lambda job: -job.daily_bytes)
        ]
        say()
        print_table(
            [heading, "each (measured)", "a day (assumed)", "read a day", "share"],
            [*rows, ["total", "", "", format_bytes(total_bytes), ""]],
        )


def view_tiles(
    project: Project, views_per_day: Mapping[str, int], session: Mapping[str, str] | None = None
) -> list[Job]:
    """One view of each of these tiles in the project's sql/tiles."""
    jobs = []
    for name, views in views_per_day.items():
        sql = project.sql(f"sql/tiles/{name}.sql")
        jobs.append(Job(project.query(name, sql, tags=[f"tile={name}"], session=session), views))
    return jobs

"""The dashboards, and tiles that are on none, that still run queries."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from lakebill.advice.estate import Estate
from lakebill.advice.shapes import Shape
from lakebill.files import sql_beside

MIN_DAYS = 7
_STOPPED_AFTER = timedelta(days=7)


@dataclass(frozen=True)
class Dashboard:
    kind: str
    id: str
    title: str
    is_owned: bool
    days: int  # on which it ran
    hours: int  # likewise
    last_at: datetime
    views: int | None  # by its BI tool's export
    shapes: dict[Shape, int]  # its queries of each
    basis: str

    @property
    def subject(self) -> str:
        return f"{self.kind} {self.title}"

    @property
    def activity(self) -> str:
        return (
            f"{self.basis}: it ran {sum(self.shapes.values()):,} queries on {self.days:,} days, "
            f"in {self.hours / self.days:,.0f} different hours a day."
        )


def dashboards(estate: Estate) -> list[Dashboard]:
    estate.require_days(MIN_DAYS)
    rows = estate.fetch(sql_beside(__file__, "dashboards"))
    for row in rows:
        row["shapes"] = {estate.shapes_by_id[shape]: queries for shape, queries in row["shapes"]}
        row["basis"] = estate.workload.basis
    since = estate.workload.last_at - _STOPPED_AFTER
    return [Dashboard(**row) for row in rows if row["days"] >= MIN_DAYS and row["last_at"] > since]

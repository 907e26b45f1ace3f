"""How far back in a table's time partitions each of its readers has reached."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from math import inf
from typing import Any

from lakebill.advice.layout.design import Field
from lakebill.advice.layout.study import Study
from lakebill.advice.shapes import Shape
from lakebill.advice.usage.names import without_catalog
from lakebill.advice.usage.readers import Readers
from lakebill.files import sql_beside
from lakebill.sqltext.statement import BadStatementError, parse_statement

SHAPES = 20  # the others are taken to read the oldest partition


@dataclass(frozen=True)
class Reach:
    study: Study
    field: Field
    shape: Shape
    monthly_bytes: float
    most_rows: int | None  # that one run scanned
    runs: list[dict[str, Any]]  # to plan

    @cached_property
    def oldest(self) -> float:
        """A partition value, or minus infinity if it is not known."""
        found = (_oldest(self.study, self.field, self.shape, **run) for run in self.runs)
        return min(found, default=-inf)


def reaches(study: Study, field: Field) -> list[Reach]:
    estate, found = study.estate, list[Reach]()
    for row in estate.fetch(sql_beside(__file__, "reach"), table=without_catalog(study.name)):
        runs = row["runs"] if len(found) < SHAPES and row["table_name"] == study.name else []
        shape = estate.shapes_by_id[row["shape"]]
        found.append(Reach(study, field, shape, row["monthly_bytes"], row["most_rows"], runs))
    # Athena reports no scans, so any of its queries that names the table may have read all of it.
    for shape in estate.shared(Readers).names.mentioning(study.name):
        if shape.scanned_bytes and not shape.reads:
            monthly_bytes = shape.scanned_bytes * shape.runs_per_month
            found.append(Reach(study, field, shape, monthly_bytes, None, []))
    return found


def _oldest(study: Study, field: Field, shape: Shape, text: str | None, ran_at: datetime) -> float:
    try:
        readings = study.readings(shape, parse_statement(text or "").as_it_ran(ran_at, {}))
    except BadStatementError:
        return -inf
    files = [file for reading in readings for file in reading.expected]
    values = [value for value in field.values_in(study.table, files) if value is not None]
    return min(values, default=inf if readings else -inf)

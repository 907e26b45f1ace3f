"""How far back in a table's time partitions each of its readers has reached."""

from dataclasses import dataclass
from datetime import datetime
from math import inf

from lakebill.advice.layout.design import Field
from lakebill.advice.layout.study import Study
from lakebill.advice.shapes import Shape
from lakebill.files import sql_beside
from lakebill.sqltext.statement import BadStatementError, parse_statement

SHAPES = 30  # the others are taken to read the oldest partition


@dataclass(frozen=True)
class Reach:
    shape: Shape
    oldest: float  # partition value. Minus infinity if it is not known
    monthly_bytes: float


def reaches(study: Study, field: Field) -> list[Reach]:
    estate = study.estate
    rows = estate.fetch(sql_beside(__file__, "reach"), table=study.name.partition(".")[2])
    found = []
    for at, row in enumerate(rows):
        shape = estate.shapes_by_id[row["shape"]]
        runs = row["runs"] if at < SHAPES and row["table_name"] == study.name else ()
        oldest = min((_oldest(study, field, shape, **run) for run in runs), default=-inf)
        found.append(Reach(shape, oldest, row["monthly_bytes"]))
    return found


def _oldest(study: Study, field: Field, shape: Shape, text: str | None, ran_at: datetime) -> float:
    try:
        readings = study.readings(shape, parse_statement(text or "").as_it_ran(ran_at, {}))
    except BadStatementError:
        return -inf
    files = [file for reading in readings for file in reading.expected]
    values = [value for value in field.values_in(study.table, files) if value is not None]
    return min(values, default=inf if readings else -inf)

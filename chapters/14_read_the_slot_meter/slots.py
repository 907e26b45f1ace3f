"""A query's work in rows, from the statistics that Trino keeps for each operator of its plan."""

import json
from dataclasses import dataclass
from math import sqrt
from typing import Any

from lakebill.connections.coordinator import Coordinator
from lakebill.errors import LakebillError
from lakebill.lab.course import Project, Spent
from lakebill.ledger import Selection
from lakebill.meter.listing import fetch_query

SKEWED, FANNED_OUT = "shopper_mix", "views_and_sales"
SPLIT_BY_KEY = ("HashBuilderOperator", "WindowOperator")


@dataclass(frozen=True)
class Work:
    spent: Spent
    joined_rows: int  # the most that any one join put out
    busiest_rows: int  # the most that one slot can have been handed by a key


def run(project: Project, name: str, slots: int = 16) -> Work:
    # One machine, set to split a join by its key as a cluster does, and to join as written.
    session = {
        "task_concurrency": str(slots),
        "join_partitioned_build_min_row_count": "0",
        "join_reordering_strategy": "NONE",
    }
    spent = project.query(name, project.sql(f"{name}.sql"), tags=[f"job={name}"], session=session)
    with project.lab.ledger.connect(Selection(run=spent.run_id)) as db:
        [(query_id, joined_rows)] = db.sql("SELECT query_id, joined_rows FROM queries").fetchall()
    split = [one for one in _operators(project, query_id) if one["operatorType"] in SPLIT_BY_KEY]
    return Work(spent, joined_rows or 0, max(map(_busiest, split), default=0))


def _operators(project: Project, query_id: str) -> list[dict[str, Any]]:
    document = fetch_query(Coordinator(project.lab.settings), query_id)
    if document is None:
        raise LakebillError(f"Trino has already forgotten the query {query_id}. Try again.")
    return list(json.loads(document)["queryStats"]["operatorSummaries"])


def _busiest(operator: dict[str, Any]) -> int:
    """Trino keeps only a sum of squares. The bound that it gives is exact for one hot slot."""
    slots = operator["totalDrivers"]
    mean: float = operator["inputPositions"] / slots
    variance = max(operator["sumSquaredInputPositions"] / slots - mean**2, 0)
    return round(mean + sqrt((slots - 1) * variance))

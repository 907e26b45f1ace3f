"""The refunds table as a project lays it out, and views of the tile that reads it."""

from lakebill import meter
from lakebill.errors import LakebillError
from lakebill.files import sql_beside
from lakebill.lab.course import Desk, Project, Spent, retail

CREATE = "sql/create_refunds.sql"
TILE = sql_beside(__file__, "refunds_by_town")


def main(desk: Desk) -> None:
    create_table(desk, desk.starter)
    view(desk.starter, "cold view")


def create_table(desk: Desk, project: Project) -> None:
    retail.on_the_eve(desk)
    project.restore(lambda: None)  # an empty schema
    trino = desk.lab.trino(project.schema)
    for statement in project.script(CREATE):
        trino.run(statement)


def view(project: Project, name: str, catalog: str | None = None) -> Spent:
    return project.query(name, TILE, catalog=catalog, tags=["tile=refunds_by_town"])


def gets(desk: Desk, spent: Spent) -> int:
    """The GET requests that Trino traced to the view's own query."""
    if not meter.await_requests(desk.lab.settings):
        raise LakebillError("Trino's traces did not arrive. `lakebill status` checks the servers.")
    lines = meter.reconcile(desk.lab.ledger, spent.run_id)
    return sum(line.requests["GET"] for line in lines if line.made_by == "query")

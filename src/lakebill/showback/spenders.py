"""What each model, test and tile of one run spent: quantities alone, so it needs no price plan."""

from typing import NamedTuple

from lakebill.attribution import Attributor, Sources
from lakebill.files import sql_beside
from lakebill.ledger import Ledger, Selection


class Spender(NamedTuple):
    """All measured. None is unknown."""

    kind: str  # model, test, seed, tile or other
    name: str
    queries: int
    scanned_bytes: int | None
    written_bytes: int | None
    cpu_seconds: float | None
    wall_seconds: float | None
    requests: dict[str, int] | None  # GET, PUT, LIST and DELETE


def spenders(ledger: Ledger, run_id: str) -> list[Spender]:
    """Most bytes first. Requests that only the store counted are a row, so that all adds up."""
    selection = Selection(run=run_id)
    with ledger.connect(selection) as db:
        attributor = Attributor(db, ledger, Sources())
        attributor.attribute("queries", attributor.days_of(selection))
        sql = sql_beside(__file__, "spenders")
        rows = db.execute(sql, {"run_id": ledger.run_id(run_id)}).fetchall()
    return [Spender(*row) for row in rows]

"""Two teams' weeks. The slots that each wants are assumed; its bytes for each slot are measured."""

from collections.abc import Callable, Iterator
from random import Random

from lakebill.lab.course import Desk
from lakebill.lab.week.books import WEEK, Arrival, Books
from lakebill.lab.week.schedule import MINUTE
from lakebill.ledger import Selection


def reporting(hour: int, draw: Random) -> float:
    """A trickle, dashboards in bursts through office hours, and an hour's batch at night."""
    return 20 + (9 <= hour < 17) * draw.uniform(90, 300) + (hour == 2) * 600


def science(hour: int, draw: Random) -> float:
    """Three hours each afternoon."""
    return (14 <= hour < 17) * draw.uniform(110, 190)


SLOTS_WANTED: dict[str, Callable[[int, Random], float]] = {
    "reporting": reporting,
    "science": science,
}


def open_books(desk: Desk) -> Books:
    books = Books(desk.attempt)
    for team in SLOTS_WANTED:
        books.add(team, _arrivals(desk, team))
    return books


def _arrivals(desk: Desk, team: str) -> Iterator[Arrival]:
    """Each minute holds as much of the team's query as fills its slots."""
    with desk.lab.ledger.connect(Selection(run=desk.starter.spent(team).run_id)) as db:
        [(query_id, cpu_seconds)] = db.sql("SELECT query_id, cpu_seconds FROM queries").fetchall()
    draw = Random(desk.retailer.seed)
    for minute in range(WEEK // MINUTE):
        if slots := SLOTS_WANTED[team](minute // 60 % 24, draw):
            work = slots * MINUTE.seconds / cpu_seconds
            yield Arrival(query_id, minute * MINUTE, team, work, wall_seconds=MINUTE.seconds)

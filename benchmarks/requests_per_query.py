"""S3 requests of eight queries at once.

Each query runs alone, then all eight together. Their traced requests must be equal, by table and
operation. The counter columns are the usual method: the store's counters after a query, less those
before it. Its error varies from run to run, with how the queries overlap.
"""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from benchmarks.labs import running_lab
from benchmarks.sheet import sheet
from lakebill import meter
from lakebill.connections.trino import Trino
from lakebill.ledger import Ledger
from lakebill.meter.counters import read_counters

SCHEMA = "requests_per_query"
TABLES = {
    "sales": """WITH (partitioning = ARRAY['day']) AS
        SELECT day, n AS item, day * n AS cents
        FROM UNNEST(sequence(1, 40)) d(day), UNNEST(sequence(1, 500)) i(n)""",
    "items": "AS SELECT n AS item, n % 7 AS aisle FROM UNNEST(sequence(1, 500)) i(n)",
}
QUERIES = {
    "one day": "SELECT sum(cents) FROM sales WHERE day = 1",
    "three days": "SELECT sum(cents) FROM sales WHERE day <= 3",
    "a week": "SELECT max(cents * item) FROM sales WHERE day <= 7",
    "half": "SELECT count(DISTINCT item) FROM sales WHERE day > 20",
    "everything": "SELECT item, sum(cents) FROM sales GROUP BY item",
    "small table": "SELECT aisle, count(*) FROM items GROUP BY aisle",
    "join": "SELECT aisle, sum(cents) FROM sales JOIN items USING (item) GROUP BY aisle",
    "write": "CREATE TABLE copy_{run} AS SELECT * FROM sales WHERE day <= 5",
}


@dataclass
class Comparison:
    """Requests by query name. The traced ones are further by table and operation."""

    traced_alone: dict[str, Counter]
    traced_together: dict[str, Counter]
    subtracted_alone: dict[str, int]
    subtracted_together: dict[str, int]
    together_by_maker: Counter
    together_by_counters: int


def compare(settings):
    admin = Trino(settings, schema=SCHEMA)
    admin.run(f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE")
    admin.run(f"CREATE SCHEMA {SCHEMA}")
    try:
        for name, definition in TABLES.items():
            admin.run(f"CREATE TABLE {name} {definition}")
        with meter.record(settings, "eight alone") as run:
            alone = {name: ask(settings, run, name, "alone") for name in QUERIES}
        start = threading.Barrier(len(QUERIES))
        with (
            meter.record(settings, "eight at once") as busy,
            ThreadPoolExecutor(len(QUERIES), initializer=start.wait) as pool,
        ):
            answers = pool.map(lambda name: ask(settings, busy, name, "together"), QUERIES)
            together = dict(zip(QUERIES, answers, strict=True))
        assert meter.await_requests(settings)
    finally:
        admin.run(f"DROP SCHEMA {SCHEMA} CASCADE")

    ledger = Ledger(settings.ledger_dir)
    lines = meter.reconcile(ledger, busy.id)
    by_maker = Counter()
    for line in lines:
        by_maker[line.made_by] += sum(line.requests.values())
    [(counted,)] = (
        ledger.connect()
        .execute("SELECT sum(requests) FROM requests WHERE run_id = ?", [busy.id])
        .fetchall()
    )
    return Comparison(
        traced(meter.reconcile(ledger, run.id), alone),
        traced(lines, together),
        {name: requests for name, (_, requests) in alone.items()},
        {name: requests for name, (_, requests) in together.items()},
        by_maker,
        counted,
    )


def ask(settings, run, name, phase):
    """The query's id, and its requests as the counters before and after it would have them."""
    trino = Trino(settings, schema=SCHEMA, source="benchmark", tags=[run.tag])
    before = read_counters(settings.store_metrics_url)
    query_id = trino.run(QUERIES[name].format(run=phase)).query_id
    return query_id, sum(read_counters(settings.store_metrics_url).since(before).requests.values())


def traced(lines, asked):
    name_of = {query_id: name for name, (query_id, _) in asked.items()}
    requests = {name: Counter() for name in asked}
    for line in lines:
        if line.query_id:
            table = str(line.table_name).split(".")[-1].partition("_")[0]
            requests[name_of[line.query_id]] += {(table, op): n for op, n in line.requests.items()}
    return requests


def main(figures, settings):
    found, rows = compare(settings), []
    for name in QUERIES:
        alone, together = found.traced_alone[name], found.traced_together[name]
        by_counters = found.subtracted_alone[name], found.subtracted_together[name]
        error = f"{by_counters[1] / by_counters[0] - 1:+,.0%}"
        at_once = figures.held(together == alone, together.total())
        rows.append([name, alone.total(), at_once, *by_counters, error])
    figures.table(
        ["Query", "Traced, alone", "At once", "Counters, alone", "At once", "Their error"], rows
    )
    by_maker = found.together_by_maker
    figures.say(
        f"The store counted {found.together_by_counters} requests for the eight together: "
        f"{by_maker['query']} traced to queries, {by_maker['worker_pools']} to worker pools,\nand "
        f"a remainder of {figures.held(by_maker['remainder'] >= 0, by_maker['remainder'])}. "
        f"Subtracting counters bills them for {sum(found.subtracted_together.values()):,}."
    )


if __name__ == "__main__":
    with sheet(__doc__) as figures, running_lab() as (settings, _):
        main(figures, settings)

"""Every command on a Trino and its catalog, from tiny to ten times the usual.

The table has a partition of 5,000 rows for each day, and a dropped copy that the sweep removes. The
dbt project has a model with two tests for every ten days. The commands run once each, in this
order. The floors are the bare query from Python, and two bare `dbt build`s, since `gate` builds
twice. `meter`, `prove` and `gate` also wait up to 5 s for Trino's traces.
"""

import shlex
import sys

from benchmarks.labs import running_lab
from benchmarks.sheet import sheet
from benchmarks.timing import time_lakebill, time_python
from lakebill.connections.trino import Trino
from lakebill.dbt.profile import PROFILE, write_profile

SIZES = {"1 day": 1, "100": 100, "1,000": 1_000}
DAYS_AT_ONCE = 100
TRIPS = """
    SELECT day * 5000 + n AS trip_id, date_add('day', day, DATE '2024-01-01') AS trip_day,
        n % 97 AS zone, to_hex(md5(to_utf8(CAST(day * 5000 + n AS varchar)))) AS rider
    FROM UNNEST(sequence({first}, {last})) AS d (day), UNNEST(sequence(1, 5000)) AS t (n)"""
FILES = {
    "before.sql": "SELECT zone, max(rider) FROM {trips} WHERE trip_id % 2 = 0 GROUP BY 1",
    "after.sql": "SELECT zone, max(rider) FROM {trips} WHERE trip_id % 2 <> 1 GROUP BY 1",
    "client.py": """import os, trino
tags = [os.environ.get("LAKEBILL_RUN", "bare")]
session = trino.dbapi.connect("127.0.0.1", 18380, "ana", client_tags=tags)
session.cursor().execute(open("before.sql").read()).fetchall()""",
    "guardrails.toml": "max_bytes = '1TiB'",
    "dbt_project.yml": f"name: rides\nprofile: {PROFILE}\nmodels: {{{{+materialized: table}}}}",
}
MODEL = "select trip_id, zone from {trips} where trip_day = date '2024-01-01' + interval '{n}' day"
TESTS = "models: [{{name: m{n}, columns: [{{name: trip_id, data_tests: [unique, not_null]}}]}}]"
DBT = """from dbt.cli.main import dbtRunner
for _ in range(2):
    assert dbtRunner().invoke("build -q --no-send-anonymous-usage-stats".split()).success"""
COMMANDS = {
    "`up`, when all is up": "up",
    "`status`": "status",
    "`guardrails`": "guardrails guardrails.toml --out guardrails",
    "The floor of a query": ("client.py",),
    "`estimate`": "estimate before.sql",
    "`meter`": f"meter -- {shlex.quote(sys.executable)} client.py",
    "`prove`": "prove before.sql after.sql",
    "`storage`": "storage --prefix {prefix}",
    "`sweep`": "sweep --prefix {prefix} --grace 0s --sole-owner",
    "`sweep --apply`": "sweep --apply {plan}",
    "`sweep --restore`": "sweep --restore {plan}",
    "`sweep --apply`, again": "sweep --apply {plan}",
    "`sweep --purge`": "sweep --purge {plan}",
    "The floor of a gate": ("-c", DBT),
    "`gate --update`": "gate --update",
    "`collect --poll --once`": "collect --poll --once",
}


def build(settings, folder, schema, days):
    trino = Trino(settings, schema=schema)
    trino.run(f"CREATE SCHEMA {schema}")
    for table in ("trips", "dropped"):
        empty = f"{TRIPS.format(first=0, last=0)} WITH NO DATA"
        trino.run(f"CREATE TABLE {table} WITH (partitioning = ARRAY['trip_day']) AS {empty}")
        for first in range(0, days, DAYS_AT_ONCE):
            last = min(first + DAYS_AT_ONCE, days) - 1
            trino.run(f"INSERT INTO {table} {TRIPS.format(first=first, last=last)}")
    trino.run(f"CALL system.unregister_table('{schema}', 'dropped')")

    trips = f"lake.{schema}.trips"
    (folder / "models").mkdir(parents=True)
    for name, text in FILES.items():
        (folder / name).write_text(text.format(trips=trips))
    for n in range(0, days, 10):
        (folder / f"models/m{n}.sql").write_text(MODEL.format(trips=trips, n=n))
        (folder / f"models/m{n}.yml").write_text(TESTS.format(n=n))
    write_profile(settings, folder, f"{schema}_dbt", "dev")


def time_all(settings, folder, days):
    schema, timings = f"rides_{days}", []
    build(settings, folder, schema, days)
    for command in COMMANDS.values():
        if isinstance(command, tuple):
            timings.append(time_python(*command, cwd=folder))
            continue
        plan = max(settings.state_dir.glob("sweeps/*.json"), default=None)
        words = shlex.split(command.format(prefix=f"s3://lake/warehouse/{schema}", plan=plan))
        timings.append(time_lakebill(*words, cwd=None if command == "up" else folder))
    return timings


if __name__ == "__main__":
    with sheet(__doc__) as figures, running_lab() as (settings, folder):
        figures.by_size(
            COMMANDS,
            {name: time_all(settings, folder / str(days), days) for name, days in SIZES.items()},
        )

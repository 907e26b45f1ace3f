"""Trino events of a mixed estate: long SQL, a long tail of one-off queries, and many days.

It shares nothing with the inputs on which the commands were tuned.
"""

import json
import random
from datetime import UTC, datetime, timedelta

FIRST_DAY = datetime(2026, 1, 1, tzinfo=UTC)
QUERIES_A_DAY = 2_740
TABLES = [f"{area}.{area}_{n}" for area in ("billing", "fleet", "trips", "web") for n in range(75)]
COLUMNS = [f"{noun}_{kind}" for noun in ("rider", "zone", "fare", "car") for kind in "abcdefgh"]
# Who sends queries: their share of them, and how many statements they repeat.
SENDERS = {"dbt": (35, 600), "superset": (30, 900), "looker": (15, 400), "analyst": (20, 2_000)}
ONE_OFF_SHARE = 0.25  # of an analyst's queries


def statement(rng):
    """SQL with a place for a day and one for a number, and the tables that it reads."""
    tables, steps = rng.sample(TABLES, rng.randint(1, 4)), []
    for number, table in enumerate(tables):
        key, *values = rng.sample(COLUMNS, rng.randint(3, 9))
        sums = ",\n".join(f"    {rng.choice(('sum', 'max', 'avg'))}({v}) AS {v}" for v in values)
        day = rng.choice(("event_day", "date(event_at)", "CAST(event_day AS date)"))
        steps.append(
            f"step_{number} AS (\n  SELECT\n    {key} AS k, -- the grain\n{sums}\n"
            f"  FROM hive.{table}\n  WHERE {day} >= DATE '{{day}}' AND {values[0]} > {{number}}\n"
            "  GROUP BY 1\n)"
        )
    joins = "".join(f"\nLEFT JOIN step_{n} USING (k)" for n in range(1, len(tables)))
    return f"WITH {', '.join(steps)}\nSELECT * FROM step_0{joins}\nORDER BY 1 LIMIT 500", tables


def labelled(sender, which, number, sql):
    """The text as the tool sends it."""
    if sender == "dbt":
        label = {"app": "dbt", "target_name": "prod", "node_id": f"model.rides.m_{which}"}
        return f"/* {json.dumps(label)} */\ncreate or replace table hive.marts.m_{which} as {sql}"
    if sender == "superset":
        label = {"app": "superset", "slice_id": which, "dashboard_id": which // 12}
        return f"{sql}\n/* {json.dumps(label)} */"
    if sender == "looker":
        return f"""-- Looker Query Context '{{"history_slug":"h{number:x}"}}'\n{sql}"""
    return sql


def event(rng, number, repeated):
    [sender] = rng.choices(list(SENDERS), [share for share, _ in SENDERS.values()])
    which = int(len(repeated[sender]) * rng.random() ** 3)
    is_one_off = sender == "analyst" and rng.random() < ONE_OFF_SHARE
    sql, tables = statement(rng) if is_one_off else repeated[sender][which]
    at = FIRST_DAY + timedelta(days=(number + rng.random()) / QUERIES_A_DAY)
    inputs = [
        dict(zip(("catalogName", "schema", "table"), ("hive", *table.split(".")), strict=True))
        | {"physicalInputBytes": int(rng.lognormvariate(19, 2.5))}
        for table in tables
    ]
    output = {"catalogName": "hive", "schema": "marts", "table": f"m_{which}"}
    return {
        "metadata": {
            "queryId": f"{at:%Y%m%d_%H%M%S}_{number % QUERIES_A_DAY:05}_m4x9e",
            "queryState": "FAILED" if rng.random() < 0.03 else "FINISHED",
            "query": labelled(sender, which, number, sql.format(day=at.date(), number=number)),
        },
        "statistics": {
            "cpuTime": round(rng.lognormvariate(1, 2), 3),
            "wallTime": round(rng.lognormvariate(1, 1), 3),
            "queuedTime": round(rng.expovariate(20), 3),
            "physicalInputBytes": sum(one["physicalInputBytes"] for one in inputs),
        },
        "context": {
            "user": f"analyst_{rng.randrange(120)}" if sender == "analyst" else sender,
            "source": {"dbt": "dbt-trino-1.11.0", "superset": "Apache Superset"}.get(
                sender, "jdbc"
            ),
            "queryType": "INSERT" if sender == "dbt" else "SELECT",
        },
        "ioMetadata": {"inputs": inputs, "output": output if sender == "dbt" else None},
        "createTime": at.isoformat(timespec="milliseconds"),
    }


def write_history(path, queries):
    rng = random.Random(9)
    repeated = {name: [statement(rng) for _ in range(n)] for name, (_, n) in SENDERS.items()}
    with path.open("w") as file:
        file.writelines(f"{json.dumps(event(rng, n, repeated))}\n" for n in range(queries))

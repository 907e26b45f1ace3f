"""Six experiments. Each query is estimated on both meters, and then run."""

from lakebill import estimate
from lakebill.lab.course import Desk
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes

from .prepare import CAP_BYTES

WEEK = "event_date BETWEEN DATE '2026-10-05' AND DATE '2026-10-11'"
THREE = "event_date, customer_id, spend_minor"
ALL = f"event_id, event_ts, event_type, device, visitor_id, product_id, page_url, {THREE}"
FILTERS = {
    "date_customer": f"{WEEK} AND customer_id = 17",
    "customer_type": "customer_id = 17 AND event_type = 'click'",
    "customer": "customer_id = 17",
}


def reading(columns: str, table: str, where: str = "true") -> str:
    """A checksum reads what selecting the columns would, and returns one row."""
    return f"SELECT checksum(ROW({columns})) FROM {table} WHERE {where}"


EXPERIMENTS = {
    "1. columns": {
        "all_columns": reading(ALL, "plain"),
        "three_columns": reading(THREE, "plain"),
        "one_column": reading("spend_minor", "plain"),
    },
    "2. LIMIT 10": {
        f"limit.{table}": f"SELECT * FROM {table} LIMIT 10" for table in ("plain", "by_date")
    },
    "3. partitions": {
        f"week.{table}": reading(ALL, table, WEEK) for table in ("plain", "by_month")
    },
    "4. sort order": {
        f"{name}.{table}": reading("spend_minor", table, where)
        for name, where in FILTERS.items()
        for table in ("plain", "by_date", "by_customer")
    },
    "5. a cap": {"week.by_date": reading(ALL, "by_date", WEEK)},
    "6. both": {"week.by_month_and_date": reading(ALL, "by_month_and_date", WEEK)},
}


def main(desk: Desk) -> None:
    estimator = estimate.Estimator(desk.lab.settings)
    say(f"Physical is measured, and the rest modelled. The cap is {format_bytes(CAP_BYTES)}.")
    for title, queries in EXPERIMENTS.items():
        rows = []
        for name, sql in queries.items():
            expected = estimator.estimate(sql, desk.schema)
            sizes = {
                "physical": desk.starter.query(name, sql, schema=desk.schema).scanned_bytes,
                "physical_bound": expected.physical.upper_bound_bytes,
                "logical": expected.logical.expected_bytes,
                "logical_bound": expected.logical.upper_bound_bytes,
            }
            rows.append([name, *map(format_bytes, sizes.values())])
            for meter, size_bytes in sizes.items():
                # How many files are open by the time that a LIMIT is met is a race.
                is_a_race = "LIMIT" in sql and meter == "physical"
                desk.figure(f"{name}.{meter}", format_bytes(size_bytes), 0.8 if is_a_race else 0.05)
        say()
        print_table([title, "physical", "at most", "logical", "at most"], rows)

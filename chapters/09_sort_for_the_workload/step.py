"""One workload on four layouts of the same rows."""

from dataclasses import replace

from lakebill.lab.adverts import Day
from lakebill.lab.course import Desk
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes

from .prepare import VIEWS_PER_DAY, live_a_day, starters_day


def main(desk: Desk) -> None:
    days = {
        "event_id": starters_day(desk),
        "one_group": lay_out(desk, "one_group", ["customer_id", "event_type"], "128MB"),
        "customer_first": lay_out(desk, "customer_first", ["customer_id", "event_type"], "3MB"),
        "type_first": lay_out(desk, "type_first", ["event_type", "customer_id"], "3MB"),
    }
    read = {layout: bytes_read(day) for layout, day in days.items()}
    say()
    print_table(
        ["one run or view (measured)", *read],
        ([name, *(format_bytes(of[name]) for of in read.values())] for name in read["event_id"]),
    )
    for layout, of in read.items():
        for name, size_bytes in of.items():
            desk.figure(f"{layout}.{name.replace(' ', '_')}", format_bytes(size_bytes))

    lead = {name: size - read["customer_first"][name] for name, size in read["type_first"].items()}
    tie = VIEWS_PER_DAY["top_sellers"] - lead["a whole day"] / lead["top_sellers"]
    say(f"\nThe two orders tie at {tie:,.0f} views of top_sellers a day. More favour type_first.")
    desk.figure("tie", f"{tie:,.0f}")


def lay_out(desk: Desk, name: str, order: list[str], row_group_size: str) -> Day:
    trino = desk.lab.trino(desk.schema)
    trino.run(f"SET SESSION lake.parquet_writer_block_size = '{row_group_size}'")
    trino.run(
        "CREATE OR REPLACE TABLE fct_events WITH (partitioning = ARRAY['month(event_date)'], "
        f"sorted_by = ARRAY{order}) AS TABLE events"
    )
    return live_a_day(replace(desk.starter, name=f"{desk.label}/{name}", schema=desk.schema))


def bytes_read(day: Day) -> dict[str, float]:
    models = sorted(node for node in day.jobs[0].spent.nodes() if node.kind == "model")
    return {
        **{model.name: model.scanned_bytes for model in models if model.scanned_bytes is not None},
        **{job.spent.name: job.spent.scanned_bytes for job in day.jobs},
        "a whole day": day.scanned_bytes,
    }

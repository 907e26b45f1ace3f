"""A rewrite as advice: the statements to run, what they cost, and who loses by them."""

from collections.abc import Iterator, Sequence

from lakebill.advice.finding import Added, Cut, Direct, Draft, Effect
from lakebill.advice.layout.design import Design
from lakebill.advice.layout.study import Outcome, Study, monthly_bytes
from lakebill.connections.trino import quote_identifier, quote_table
from lakebill.estimate.physical import ROW_GROUP_BYTES
from lakebill.units import MIB, format_bytes

MONTHS_TO_REPAY = 12  # the rewrite's own cost is spread over these
OPEN_WRITERS = 100  # Trino's default for iceberg.max-partitions-per-writer
_NAMED = 3


def rewrite_draft(study: Study, outcome: Outcome, summary: str, evidence: Sequence[str]) -> Draft:
    table, heaviest = study.table, max(study.readers, key=lambda s: monthly_bytes(s, study.name))
    effects: list[Effect] = [
        Cut(change.shape, change.before_bytes - change.after_bytes, study.name)
        for change in outcome.changes
    ]
    gets = study.estate.request_cost("GET", outcome.monthly_requests_saved)
    effects.append(Direct(f"requests to {study.name}", gets))
    if not study.is_rebuilt:
        effects.append(Added(heaviest, study.size_bytes, 1 / MONTHS_TO_REPAY))
    count = f", into {outcome.partitions:,}" if outcome.design.partitioning else ""
    after = f"Rewritten and {outcome.design.describe(table)}{count}"
    by_saving = sorted(
        outcome.changes, key=lambda c: (c.after_bytes - c.before_bytes) * c.shape.runs_per_month
    )
    return Draft(
        subject=f"table {study.name}",
        summary=summary,
        evidence=[
            *evidence,
            f"{after}, each run would read (modelled):",
            *(
                f"  {c.shape.subject}: {format_bytes(c.after_bytes)}, from "
                f"{format_bytes(c.before_bytes)}, {c.shape.runs_per_month:,.0f} times a month"
                for c in by_saving[:_NAMED]
            ),
        ],
        steps=list(_steps(study, outcome)),
        gives_up=" ".join(_losses(study, outcome)),
        effects=effects,
        owned_like=next(iter(study.writers), None),
    )


def _statements(study: Study, design: Design) -> Iterator[str]:
    """`optimize` leaves alone a partition that has one file, so it cannot be relied on to sort."""
    name, listed = quote_table(*study.name.split(".")), _listed(study, design)
    if design.sort_id:
        yield _row_group_setting(study, design)
        yield f"CREATE OR REPLACE TABLE {name} WITH ({listed}) AS SELECT * FROM {name}"
    elif design == study.design:
        yield f"ALTER TABLE {name} EXECUTE optimize"
    else:
        above_every_file = max(file.file_size_in_bytes for file in study.files) // MIB + 1
        yield f"ALTER TABLE {name} SET PROPERTIES {listed}"
        yield f"ALTER TABLE {name} EXECUTE optimize(file_size_threshold => '{above_every_file}MB')"


def _listed(study: Study, design: Design) -> str:
    return ", ".join(f"{key} = {value}" for key, value in design.properties(study.table).items())


def _row_group_setting(study: Study, design: Design) -> str:
    catalog = quote_identifier(study.name.partition(".")[0])
    return f"SET SESSION {catalog}.parquet_writer_block_size = '{design.row_group_bytes // MIB}MB'"


def _steps(study: Study, outcome: Outcome) -> Iterator[str]:
    design, node = outcome.design, study.node
    if outcome.partitions > OPEN_WRITERS:
        yield (
            f"Check that the catalog's iceberg.max-partitions-per-writer, {OPEN_WRITERS} by "
            f"default, is above {outcome.partitions:,}."
        )
    if design != study.design and node and node.kind == "model":
        properties = design.properties(study.table)
        yield f"In the config of the model {node.name}, add to `properties`: {properties}"
        if design.row_group_bytes != ROW_GROUP_BYTES:
            yield f"Give it the pre_hook: {_row_group_setting(study, design)}"
    elif study.is_rebuilt:
        yield f"In the statement that creates it, put: WITH ({_listed(study, design)})"
    if not study.is_rebuilt:
        yield from (f"{statement};" for statement in _statements(study, design))
    if design == study.design:
        yield "Run that on a schedule, or have its writers commit less often."


def _losses(study: Study, outcome: Outcome) -> Iterator[str]:
    if not study.is_rebuilt:
        yield (
            f"The rewrite reads and writes up to {format_bytes(study.size_bytes)} once. The saving "
            f"is net of that read, spread over {MONTHS_TO_REPAY} months. The old files are stored "
            "until their snapshots expire."
        )
    if outcome.design.split:
        yield "Each write is split among the partitions that it touches, so it makes more files."
    if outcome.design.sort_id:
        yield "Its writers have to sort, and to keep row groups that small."
    if outcome.design.sort_id and not study.is_rebuilt:
        yield "Replacing it drops its comments and other properties. Pause its writers meanwhile."
    for change in outcome.changes:
        if change.after_bytes > change.before_bytes * 1.2:
            yield (
                f"The {change.shape.subject} would read {format_bytes(change.after_bytes)}, "
                f"from {format_bytes(change.before_bytes)}."
            )
    if unplanned := len(study.readers) - len(outcome.changes):
        yield f"Assumed: its {unplanned:,} other readers read what they do today."

"""Old partitions that nothing reads, which a colder tier of the store would keep for less."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lakebill.advice.estate import Estate, MissingInputError
from lakebill.advice.finding import Direct, Draft
from lakebill.advice.usage.names import without_catalog
from lakebill.connections.trino import quote_identifier, quote_table
from lakebill.units import format_bytes, format_money

if TYPE_CHECKING:
    from lakebill.advice.layout.cooling import Move
    from lakebill.advice.layout.design import Field
    from lakebill.advice.layout.study import Study

MIN_DAYS = 35  # so that a month's end is among them
_NAMED = 3
_COMMANDS = {
    "s3": "aws s3 cp FILE FILE --storage-class {tier}",
    "gcs": "gcloud storage objects update FILE --storage-class={tier}",
}


def cold_partitions(estate: Estate) -> Iterator[Draft]:
    estate.require_days(MIN_DAYS)
    estate.require("estimator")  # before the imports, which are slow
    from lakebill.advice.layout.cooling import best_move, largest_by_time

    store = estate.plan.store
    if store.classes is not None or len(store.tiers) < 2:
        raise MissingInputError(f"it needs a colder tier, and the store {store.id} has none")
    estate.require_every_query()
    for study, field in largest_by_time(estate):
        if move := best_move(study, field):
            yield _draft(study, field, move)


def _draft(study: "Study", field: "Field", move: "Move") -> Draft:
    estate, tier = study.estate, study.estate.plan.store.tiers[move.tier]
    size = format_bytes(sum(file.file_size_in_bytes for file in move.files))
    kind = study.table.schema.find_type(field.source_id)
    start = field.transform.to_human_string(kind, move.before)
    names = ", ".join(dict.fromkeys(reach.shape.subject for reach in move.readers[:_NAMED]))
    read = format_bytes(sum(reach.monthly_bytes for reach in move.readers))
    who = f"At most {read} a month was read of them, by {names}," if names else "Nothing read them"
    command = _COMMANDS.get(estate.plan.store.id, "set its tier to {tier}.")
    return Draft(
        subject=f"table {study.name}",
        summary=f"Its partitions before {start} would cost less in {move.tier}.",
        evidence=[
            f"They hold {size} in {len(move.files):,} files (measured).",
            f"{who} in {estate.workload.recorded_days:,} recorded days.",
        ],
        steps=[
            f"{_listing(study, field, move.before, start, tier.minimum_object_bytes)};",
            f"For each file: {command.format(tier=move.tier)}",
            "Keep those partitions out of compaction and full rebuilds.",
        ],
        gives_up=(
            f"Each read of them is billed. The saving is net of {estate.plan.currency} "
            f"{format_money(move.retrieval)} a month for that, with one full read a year "
            f"(assumed). A file deleted within {tier.minimum_days} days is billed for them all, "
            "and the tier's requests may cost more than the plan's."
        ),
        effects=[Direct(without_catalog(study.name), move.saving)],
        owned_like=next(iter(study.writers), None),
    )


def _listing(study: "Study", field: "Field", value: int, shown: str, least_bytes: int) -> str:
    """Trino's $files has a day as a date, and an hour, month or year as a count from 1970."""
    *schema, table = study.name.split(".")
    stored = study.table.table.spec().fields
    [name] = (
        f.name for f in stored if (f.source_id, f.transform) == (field.source_id, field.transform)
    )
    literal = str(value)
    if field.transform_name in ("day", "identity"):
        literal = f"TIMESTAMP '{shown.replace('T', ' ')}'" if "T" in shown else f"DATE '{shown}'"
    return (
        f"SELECT file_path FROM {quote_table(*schema, f'{table}$files')} WHERE content = 0 AND "
        f"partition.{quote_identifier(name)} < {literal} AND file_size_in_bytes >= {least_bytes}"
    )

"""Which of a table's old files to keep in which colder tier, and what that saves."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate
from math import inf
from operator import itemgetter

from pyiceberg.manifest import DataFile
from pyiceberg.types import DateType
from pyiceberg.utils.datetime import date_to_days, datetime_to_micros

from lakebill.advice.estate import Estate
from lakebill.advice.holdings import holdings
from lakebill.advice.layout.design import Field
from lakebill.advice.layout.reach import Reach, reaches
from lakebill.advice.layout.study import TABLES, Study, first_few, studies
from lakebill.advice.usage.names import without_catalog
from lakebill.pricing.plan import Tier

MONTHS = 12  # in which all that is moved is assumed to be read once, and the move to be repaid


@dataclass(frozen=True)
class Move:
    """Its money is a month's."""

    tier: str
    before: int  # the first partition value that stays
    files: list[DataFile]
    readers: list[Reach]  # that would pay for retrieval
    retrieval: Decimal
    saving: Decimal  # net of retrieval and of the move


def largest_by_time(estate: Estate) -> list[tuple[Study, Field]]:
    """Of the most read, and the largest that an audit found. One never read is another rule's."""
    found = {study.name: study for study in estate.shared(studies)}
    audited = [held.name for held in estate.shared(holdings) if held.object_class == "current"]
    for name in estate.readers.keys() - found.keys():
        if without_catalog(name) in audited[: 2 * TABLES] and (table := estate.table(name)):
            found[name] = Study(estate, name, table)
    by_size = sorted(found.values(), key=lambda study: (-study.size_bytes, study.name))
    fields = ((study, study.design.time_field(study.table)) for study in by_size)
    timed = {study: field for study, field in fields if field and not study.is_rebuilt}
    return [(study, timed[study]) for study in first_few([*timed], "cold partitions")]


def best_move(study: Study, field: Field) -> Move | None:
    """Up to where some reader reaches. Partitions newer than the history were not watched."""
    kind, start = study.table.schema.find_type(field.source_id), study.estate.workload.first_at
    began = date_to_days(start.date()) if kind == DateType() else datetime_to_micros(start)
    newest = int(field.transform.transform(kind)(began) or 0)
    if not (old := _not_yet_moved(study, field, newest)):
        return None
    # Trino is asked only if the readers that are sure to reach the old files leave a saving.
    readers = reaches(study, field)
    sure = [reach for reach in readers if (reach.most_rows or 0) >= study.rows]
    if not any(_moves(study.estate, newest, old, sure)):
        return None
    ends = {newest, *(int(reach.oldest) for reach in readers if -inf < reach.oldest < newest)}
    moves = (
        move
        for end in sorted(ends)
        for move in _moves(study.estate, end, old, [r for r in readers if r.oldest < end])
    )
    return max(moves, key=lambda move: move.saving, default=None)


def _moves(
    estate: Estate, end: int, dated: list[tuple[int, DataFile]], crossing: list[Reach]
) -> Iterator[Move]:
    """Those that save anything."""
    old = [file for at, file in dated if at < end]
    read_bytes = sum(reach.monthly_bytes for reach in crossing)
    for name, tier in _colder_tiers(estate) if read_bytes < inf else ():
        # A smaller file would be billed for more than it holds.
        files = [file for file in old if file.file_size_in_bytes >= tier.minimum_object_bytes]
        if size := sum(file.file_size_in_bytes for file in files):
            today, colder = (estate.storage_cost(size, len(files), at) for at in (None, name))
            retrieval = _retrieval(estate, tier, read_bytes + size / MONTHS)
            moving = estate.request_cost("PUT", len(files) / MONTHS)
            if (saving := today - colder - retrieval - moving) > 0:
                yield Move(name, end, files, crossing, retrieval, saving)


def _colder_tiers(estate: Estate) -> Iterator[tuple[str, Tier]]:
    """Not one whose least stay is longer than the history, nor one that is less durable."""
    for name, tier in list(estate.plan.store.tiers.items())[1:]:
        if tier.minimum_days <= estate.workload.recorded_days and "ONEZONE" not in name:
            yield name, tier


def _not_yet_moved(study: Study, field: Field, end: int) -> list[tuple[int, DataFile]]:
    """An audit knows how much of a table is in a colder tier. That is taken to be its oldest."""
    default = (None, "STANDARD", next(iter(study.estate.plan.store.tiers)))
    moved_bytes = sum(
        held.size_bytes
        for held in study.estate.shared(holdings)
        if (held.name, held.object_class) == (without_catalog(study.name), "current")
        and held.tier not in default
    )
    # The fix lists files by their partition, which those of an earlier partitioning lack.
    specs = field.positions(study.table)
    files = [file for file in study.files if file.spec_id in specs]
    dated = zip(field.values_in(study.table, files), files, strict=True)
    old = sorted(((at, f) for at, f in dated if at is not None and at < end), key=itemgetter(0))
    totals = accumulate(file.file_size_in_bytes for _, file in old)
    return [pair for pair, total in zip(old, totals, strict=True) if total > moved_bytes]


def _retrieval(estate: Estate, tier: Tier, size_bytes: float) -> Decimal:
    if not (price := tier.retrieval):
        return Decimal(0)
    each = estate.plan.discounted(estate.plan.exchanged(price.amount, price.currency), "storage")
    return each * Decimal(size_bytes) / price.unit_size

"""Why an item's figures moved: its SQL, a model's behind it, or the data. Never a literal."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lakebill.gate.baseline import FULL, Baseline, Item
from lakebill.gate.measurement import Measurement
from lakebill.units import format_names

_NAMES_SHOWN = 4


@dataclass(frozen=True)
class Cause:
    text: str
    is_only_data: bool = False


def likely_cause(name: str, before: Item, baseline: Baseline, measured: Measurement) -> Cause:
    items = measured.found.items
    if before.code is None:
        return Cause("The baseline does not record its SQL")

    def is_edited(model: str) -> bool:
        """Partitioning and the like are only in the SQL of a full build."""
        builds = [build for build in (model, model + FULL) if build in items]
        return any(items[b].code != baseline.items.get(b, Item()).code for b in builds)

    upstream, own = measured.upstream.get(name, set()), name.removesuffix(FULL)
    in_code = []
    if items[name].code != before.code:
        in_code.append(", and ".join(["Its SQL changed", *_wider_reads(before, items[name])]))
    elif name == own and own in baseline.items and is_edited(own):
        in_code.append("Its full build changed")
    if edited := [model for model in upstream if is_edited(model)]:
        in_code.append(f"Upstream, {listed(edited)} changed")

    builds = (b + suffix for b in (own, *upstream) for suffix in ("", FULL))
    tables = {table for build in builds for table in items.get(build, Item()).reads}
    was, now = baseline.source_rows, measured.found.source_rows
    in_data = [
        f"{table} went from {was[table]:,} to {now[table]:,} rows"
        for table in tables & was.keys() & now.keys()
        if was[table] < now[table]
    ]
    if not in_data:
        return Cause(
            ". ".join(in_code) or "No SQL changed and no source grew: check seeds and files"
        )
    if not in_code:
        return Cause(f"The data, not the code: {listed(in_data)}", is_only_data=True)
    return Cause(". ".join([*in_code, f"The data changed too: {listed(in_data)}"]))


def listed(names: Iterable[str]) -> str:
    return format_names(sorted(names), _NAMES_SHOWN)


def _wider_reads(before: Item, after: Item) -> Iterator[str]:
    if tables := after.reads.keys() - before.reads.keys():
        yield f"it now reads {listed(tables)}"
    for table in sorted(after.reads.keys() & before.reads.keys()):
        now, was = (set(item.reads[table].split(", ")) for item in (after, before))
        if columns := now - was - {""}:
            yield f"it now reads {listed(columns)} of {table}"

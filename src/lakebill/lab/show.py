"""The tables that the steps print."""

from collections.abc import Iterable, Mapping
from typing import Protocol

from lakebill.lab.notebook import Optimisation
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes, format_count

OPERATIONS = ("GET", "PUT", "LIST")


class Metered(Protocol):
    @property
    def wall_seconds(self) -> float | None: ...
    @property
    def cpu_seconds(self) -> float | None: ...
    @property
    def scanned_bytes(self) -> int | None: ...
    @property
    def written_bytes(self) -> int | None: ...
    @property
    def queries(self) -> int: ...
    @property
    def requests(self) -> Mapping[str, int | None] | None: ...


def meters(heading: str, rows: Mapping[str, Metered], *, total: bool = False) -> None:
    figures = {name: _figures(metered) for name, metered in rows.items()}
    if total:
        columns = zip(*figures.values(), strict=True)
        figures["total"] = [None if None in column else sum(column) for column in columns]
    say()
    print_table(
        [f"{heading} (measured)", "wall s", "CPU s", "read", "written", "queries", *OPERATIONS],
        (
            [
                name,
                *(format_count(seconds, 2) for seconds in row[:2]),
                *map(format_bytes, row[2:4]),
                *map(format_count, row[4:]),
            ]
            for name, row in figures.items()
        ),
    )


def optimisations(found: Iterable[Optimisation]) -> None:
    say()
    print_table(
        ["optimisation (measured)", "before", "after", "fall", "same answer", "per"],
        (
            [
                one.name,
                format_bytes(one.before_bytes),
                format_bytes(one.after_bytes),
                f"{one.before_bytes / one.after_bytes:,.1f}x" if one.after_bytes else "all",
                yes_or_no(one.same_answer),
                one.per,
            ]
            for one in found
        ),
        text_columns=(0, 5),
    )


def yes_or_no(holds: bool) -> str:
    return "yes" if holds else "NO"


def _figures(metered: Metered) -> list[float | None]:
    return [
        metered.wall_seconds,
        metered.cpu_seconds,
        metered.scanned_bytes,
        metered.written_bytes,
        metered.queries,
        *((metered.requests or {}).get(operation) for operation in OPERATIONS),
    ]

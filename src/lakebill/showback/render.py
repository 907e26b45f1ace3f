"""`top`, `trace` and `diff` for people."""

from collections.abc import Sequence
from decimal import Decimal
from textwrap import shorten

from lakebill.ledger.tables import OPERATIONS
from lakebill.showback.diff import CAUSES, Diff
from lakebill.showback.figures import Figures
from lakebill.showback.top import MOST, Top
from lakebill.showback.trace import Part, Trace
from lakebill.terminal import print_table, say
from lakebill.units import (
    UNKNOWN,
    format_bytes,
    format_count,
    format_money,
    format_names,
    format_share,
)

_SQL_WIDTH = 100
_NAMES_SHOWN = 5

Column = tuple[str, Sequence[str | None]]


def print_top(top: Top) -> None:
    say(f"Spend by {top.by.replace('_', ' ')}, {top.period}")
    say()
    rows = top.rows
    tests = [format_money(row.test_cost) if row.test_cost else None for row in rows]
    ids = [
        row.id if row.id != row.name and top.by in ("tile", "dashboard") else None for row in rows
    ]
    _table(
        [
            (top.by, [*(row.name for row in rows), "total"]),
            ("id", [*ids, None]),
            ("kind", [*(row.kind for row in rows), None]),
            ("target", [*(row.environment for row in rows), None]),
        ],
        [
            *_figure_columns([*rows, top.total], top.currency, top.total.cost),
            ("of which tests", [*tests, None]),
        ],
        [("SQL", [*(_excerpt(row.sql) for row in rows), None])],
    )
    say()
    few = top.concentration
    if few.queries:
        say(f"{few.queries:,} of {few.of_queries:,} queries make {MOST:.0%} of what queries cost.")
    if few.rows and few.of_rows > 1:
        say(f"{few.rows:,} of the {few.of_rows:,} named rows make {MOST:.0%} of those rows' cost.")
    if top.by == "table":
        say("A query counts once for each table that it read; its cost is split by bytes.")
    shares = (
        f"{name} {format_share(cost, top.total.cost)}" for name, cost in top.attribution.items()
    )
    if top.total.cost:
        say(f"Of the cost: {', '.join(shares)}.")
    say()
    _table(
        [("status", [way.status for way in top.how]), ("how", [way.how for way in top.how])],
        [
            ("queries", [format_count(way.queries) for way in top.how]),
            (top.currency, [format_money(way.cost) for way in top.how]),
            ("share", [format_share(way.cost, top.total.cost) for way in top.how]),
        ],
    )
    if top.attribution["unattributed"]:
        say("`lakebill trace unattributed` lists the rest. cost/owners.toml can claim them.")
    _print_basis(top.plan, top.notes, top.total)


def print_trace(trace: Trace) -> None:
    total, currency = trace.total, trace.currency
    known_as = "" if trace.id == trace.name else f" ({trace.id})"
    say(f"{trace.kind.replace('_', ' ').capitalize()} {trace.name}{known_as}, {trace.period}")
    say(
        f"{_queries(total.queries)} scanned {format_bytes(total.scanned_bytes)} and cost "
        f"{currency} {format_money(total.cost)}, "
        f"{format_share(total.cost, trace.bill)} of the period's."
    )
    for label, names in trace.about.items():
        if names and label != trace.kind:
            say(f"  {label.replace('_', ' ')}: {format_names(names, _NAMES_SHOWN)}")
    if trace.views is not None:
        say(f"  views: {trace.views:,}, over the period of the BI tool's export")

    say()
    queries = trace.queries
    _table(
        [
            ("query", [query.query_id for query in queries]),
            ("started", [f"{query.created_at:%Y-%m-%d %H:%M:%S}" for query in queries]),
            ("state", [None if query.state == "finished" else query.state for query in queries]),
            ("user", [query.user for query in queries]),
        ],
        _figure_columns(queries, currency, total.cost)[1:-1],
        [("shape", [query.shape for query in queries]), ("how", [query.how for query in queries])],
    )
    if len(queries) < total.queries:
        say(f"These are the {len(queries):,} costliest. --limit 0 lists all {total.queries:,}.")
    for heading, parts in (("day", trace.days), ("table", trace.tables), ("shape", trace.shapes)):
        _print_parts(heading, parts, trace)
    if lineage := trace.lineage:
        say()
        _table(
            [
                ("dbt node", [node.name for node in lineage]),
                ("kind", [node.kind for node in lineage]),
                ("lies", [f"{node.steps} {node.direction}" for node in lineage]),
            ],
            [(f"its own {currency}", [format_money(node.cost) for node in lineage])],
        )
    _print_basis(trace.plan, trace.notes, total)


def print_diff(diff: Diff) -> None:
    for label, side in (("Before", diff.before), ("After", diff.after)):
        say(
            f"{label + ':':7} {side.period}: {_queries(side.total.queries)}, "
            f"{format_bytes(side.total.scanned_bytes)}, "
            f"{diff.currency} {format_money(side.total.cost)}"
        )
    was = diff.before.total.cost
    say(f"Change: {_signed(diff.change)}" + (f" ({diff.change / was:+.1%})" if was else ""))
    for cause, cost in diff.causes.items():
        if cost:
            say(f"  {_signed(cost):>12}  {CAUSES[cause]}")
    say()
    rows = diff.rows
    _table(
        [
            ("spender", [row.name for row in rows]),
            ("kind", [row.kind for row in rows]),
            ("target", [row.environment for row in rows]),
        ],
        [
            ("ran", [f"{row.runs_before:,} -> {row.runs_after:,}" for row in rows]),
            ("before", [format_money(row.cost_before) for row in rows]),
            ("after", [format_money(row.cost_after) for row in rows]),
            ("change", [_signed(row.change) for row in rows]),
            *(
                (name.replace("_", " "), [_signed(row.causes.get(name)) for row in rows])
                for name in CAUSES
            ),
        ],
    )
    _print_basis(diff.plan, diff.notes, diff.before.total, diff.after.total)


def _print_parts(heading: str, parts: list[Part], trace: Trace) -> None:
    say()
    _table(
        [(heading, [part.name for part in parts])],
        _figure_columns(parts, trace.currency, trace.total.cost),
        [("SQL", [_excerpt(part.sql) for part in parts])],
    )


def _figure_columns(rows: Sequence[Figures], currency: str, whole: Decimal | None) -> list[Column]:
    def known(heading: str, cells: list[str]) -> Column:
        return heading, cells if set(cells) - {UNKNOWN, "0 B", "0.0"} else []

    def requests(operation: str) -> Column:
        counts = [(row.requests or {}).get(operation) for row in rows]
        cells = [
            "" if not (row.queries or count) else format_count(count)
            for row, count in zip(rows, counts, strict=True)
        ]
        return operation, cells if any(counts) else []

    return [
        ("queries", [format_count(row.queries) for row in rows]),
        ("scanned", [format_bytes(row.scanned_bytes) for row in rows]),
        known("billed", [format_bytes(row.billed_bytes) for row in rows]),
        known("CPU s", [format_count(row.cpu_seconds, 1) for row in rows]),
        *map(requests, OPERATIONS),
        (currency, [format_money(row.cost) for row in rows]),
        ("share", [format_share(row.cost, whole) for row in rows]),
    ]


def _table(names: list[Column], figures: list[Column], texts: Sequence[Column] = ()) -> None:
    """Figures between columns of text. A column with nothing in it is left out."""
    groups = ((names, True), (figures, False), (texts, True))
    columns = [
        (*column, is_text) for group, is_text in groups for column in group if any(column[1])
    ]
    if columns:
        print_table(
            [heading for heading, _, _ in columns],
            zip(*([cell or "" for cell in cells] for _, cells, _ in columns), strict=True),
            text_columns=[index for index, (*_, is_text) in enumerate(columns) if is_text],
        )


def _print_basis(plan: str, notes: list[str], *totals: Figures) -> None:
    say()
    simulated = sum(total.simulated_queries for total in totals)
    basis = f"simulated for {_queries(simulated)}" if simulated else "measured"
    say(f"Quantities are {basis}. Cost is modelled: the engine's alone, under the plan {plan}.")
    for note in notes:
        say(note)
    if unpriced := sum(total.unpriced_queries for total in totals):
        say(f"Cost leaves out {_queries(unpriced)} without the figure that this plan bills.")
    if unmeasured := sum(total.unmeasured_queries for total in totals):
        say(f"Scanned bytes leave out {_queries(unmeasured)} that did not report them.")
    if untraced := sum(total.untraced_queries for total in totals if total.requests):
        say(f"Requests leave out {_queries(untraced)} that left no trace, or made none.")


def _queries(count: int) -> str:
    return "1 query" if count == 1 else f"{count:,} queries"


def _excerpt(sql: str | None) -> str | None:
    return sql and shorten(sql[: 20 * _SQL_WIDTH], _SQL_WIDTH)


def _signed(amount: Decimal | None) -> str:
    return "" if amount is None else ("+" if amount > 0 else "") + format_money(amount)

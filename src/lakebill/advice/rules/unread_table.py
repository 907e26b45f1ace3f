"""A table that is rebuilt, and read by nothing but its own tests and other such tables."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Cut, Direct, Draft
from lakebill.advice.flows import flows
from lakebill.advice.holdings import Held, holdings
from lakebill.advice.usage.names import without_catalog, words_in
from lakebill.files import sql_beside

MIN_DAYS = 30  # so that a monthly reader is seen
MIN_BUILD_DAYS = 4
WEEK = timedelta(days=7)


def unread_table(estate: Estate) -> Iterator[Draft]:
    estate.require_days(MIN_DAYS)
    built, workload = estate.shared(flows), estate.workload
    rows = estate.fetch(
        sql_beside(__file__, "unread_table"),
        min_build_days=MIN_BUILD_DAYS,
        since=min(workload.first_at + WEEK, workload.last_at - 4 * WEEK),
        until=workload.last_at - WEEK,
    )
    build_days = {row["table_name"]: row["days"] for row in rows}
    mentioned = _mentioned(estate)
    unread = {
        table
        for table, flow in built.items()
        if table in build_days
        and flow.is_reproducible
        and not (flow.consumers or flow.is_exposed or flow.is_exported)
        if table.rpartition(".")[2] not in mentioned
    }
    while serving := {table for table in unread if built[table].feeds - unread}:
        unread -= serving

    stored: dict[str, list[Held]] = defaultdict(list)
    for held in estate.shared(holdings):
        if held.object_class == "current":
            stored[held.name].append(held)
    for table in sorted(unread):
        flow, its_files = built[table], stored[without_catalog(table)]
        storage = sum((held.monthly_cost(estate) for held in its_files), Decimal(0))
        dependants = f"the builds of {', '.join(sorted(flow.feeds))}, also unread"
        yield Draft(
            subject=flow.subject,
            summary="It is rebuilt and never read.",
            evidence=[
                f"{workload.basis}: {table} was built on {build_days[table]:,} of "
                f"{workload.days:,} days.",
                f"Nothing read it but {dependants if flow.feeds else 'its own build and tests'}.",
            ],
            steps=[
                "Ask its owner about readers that this history lacks: other engines, exports, "
                "and reports that run less often than monthly.",
                "Set `enabled: false` in its dbt config, or declare its reader as an exposure."
                if flow.builder.kind == "model"
                else f"Stop {flow.builder.subject}, which writes it.",
                f"A month later: DROP TABLE {_quoted(table, flow.builder.dialect)}",
            ],
            gives_up="The table, until it is built again.",
            effects=[
                *(Cut(shape, runs_saved=1) for shape in flow.upkeep),
                *([Direct(without_catalog(table), storage)] if storage else []),
            ],
            owned_like=flow.builder,
        )


def _quoted(table: str, dialect: str) -> str:
    return ".".join(exp.to_identifier(part, quoted=True).sql(dialect) for part in table.split("."))


def _mentioned(estate: Estate) -> set[str]:
    """The words of statements that report no scan, as a rename or a cached answer does."""
    return {
        word
        for shape in estate.shapes
        if shape.sql and not (shape.reads or shape.model_id or isinstance(shape.tree, exp.Drop))
        for word in words_in(shape.sql)
    }

"""One tile, model or other spender, down to its queries and what each one cost."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from lakebill.files import sql_beside
from lakebill.ledger.parquet import literal
from lakebill.showback.figures import ALL_ROWS, MEASURES, SUMS, Figures, Period, figures
from lakebill.showback.finding import QUERY, STATUS, Found, find
from lakebill.showback.keys import KEYS
from lakebill.showback.spend import Spend

_DETAILS = ("day", "query_id", "created_at", "state", "user_name", "shape_id", "how", "spender_id")
_ABOUT = ("tool", "dashboard", "environment", "job", "team", "owner", "data_product")


@dataclass(frozen=True)
class _Named:
    name: str


@dataclass(frozen=True)
class Part(Figures, _Named):
    sql: str | None = None


@dataclass(frozen=True)
class _Ran:
    query_id: str
    created_at: datetime
    state: str | None
    user: str | None
    shape: str | None
    how: str


@dataclass(frozen=True)
class Query(Figures, _Ran):
    pass


@dataclass(frozen=True)
class Relative:
    """Its cost is its own, and no part of the trace's total."""

    direction: str  # upstream or downstream
    steps: int
    kind: str
    name: str
    cost: Decimal | None


@dataclass(frozen=True)
class Trace:
    name: str
    id: str
    kind: str
    about: dict[str, list[str]]  # its dashboards, team, owner and so on
    views: int | None  # as the BI tool's export counts them, over the export's own period
    period: Period
    plan: str
    currency: str
    total: Figures
    bill: Decimal | None  # of the whole period
    days: list[Part]  # days, tables and shapes each add up to the total
    tables: list[Part]
    shapes: list[Part]
    queries: list[Query]  # the costliest, up to the limit
    lineage: list[Relative]
    notes: list[str]


def trace(spend: Spend, name: str, by: str | None = None, limit: int | None = None) -> Trace:
    found = find(spend, name, by)
    reads = _collect(spend, found)
    limit = limit or ALL_ROWS
    names = ", ".join(f"list_sort(list_distinct(list(DISTINCT {c}))) AS {c}" for c in _ABOUT)
    [whole] = spend.fetch(f"SELECT {names}, {SUMS} FROM own")
    spend.db.execute(f"""
        CREATE OR REPLACE TEMP TABLE own_reads AS
        SELECT table_name, max(day) AS day, {SUMS} FROM {reads} GROUP BY table_name""")
    views = spend.fetch(
        "SELECT views FROM content WHERE kind = $kind AND id = $id",
        kind=found.key.name,
        id=found.id,
    )
    return Trace(
        name=spend.shown(found.name),
        id=spend.shown(found.id),
        kind=found.key.name,
        about={column: list(map(spend.shown, whole[column])) for column in _ABOUT},
        views=views[0]["views"] if views else None,
        period=spend.period,
        plan=spend.plan.name,
        currency=spend.plan.currency,
        total=Figures(**figures(whole, spend.costs)),
        bill=spend.total.cost,
        days=sorted(_parts(spend, "own", "day", "", ALL_ROWS), key=lambda day: day.name),
        tables=_parts(spend, "own_reads", "table_name", "(no table)", limit),
        shapes=_parts(spend, "own", "shape_id", "(no SQL)", limit),
        queries=_queries(spend, limit),
        lineage=_lineage(spend, found),
        notes=spend.notes,
    )


def _collect(spend: Spend, found: Found) -> str:
    """Copy its queries into the table `own`, and return the relation of their `reads`."""
    condition = f"{found.key.id_sql} = {literal(found.id)}"
    if found.key not in (QUERY, STATUS):
        condition += " AND status <> 'lakebill'"
    queries, reads = spend.rows("spend"), spend.rows("reads")
    create = f"CREATE OR REPLACE TEMP TABLE own AS SELECT {', '.join((*_DETAILS, *_ABOUT))}"
    if found.key.relation == "reads":
        # Of each query, only the part that went on this table.
        reads = f"(FROM {reads} WHERE {condition})"
        parts = f"(SELECT query_id, {SUMS} FROM {reads} GROUP BY ALL) AS parts"
        spend.db.execute(
            f"{create}, parts.* EXCLUDE (query_id) FROM {queries} JOIN {parts} USING (query_id)"
        )
        return reads
    spend.db.execute(f"{create}, {', '.join(MEASURES)} FROM {queries} WHERE {condition}")
    # The files are sorted by spender, so naming the few spenders skips nearly all of them.
    spenders = [row["id"] for row in spend.fetch("SELECT DISTINCT spender_id AS id FROM own")]
    if spenders and None not in spenders:
        reads = f"(FROM {reads} WHERE spender_id IN ({', '.join(map(literal, spenders))}))"
    return f"(FROM {reads} SEMI JOIN own USING (query_id))"


def _parts(spend: Spend, rows: str, column: str, unnamed: str, limit: int) -> list[Part]:
    parts = spend.fetch(
        f"""
        SELECT if(position > $limit, NULL, name) AS name, max(day) AS day,
            count(*) FILTER (position > $limit) AS more, {SUMS}
        FROM (
            SELECT *, row_number() OVER (ORDER BY units DESC NULLS LAST, name) AS position
            FROM (SELECT {column}::TEXT AS name, max(day) AS day, {SUMS} FROM {rows} GROUP BY 1)
        )
        GROUP BY 1, position > $limit ORDER BY min(position)""",
        limit=limit,
    )
    is_shapes, more = column == "shape_id", "({more:,} more)"
    sql = spend.sql_of({p["name"]: p["day"] for p in parts if is_shapes and p["name"]})
    return [
        Part(
            name=spend.shown(part["name"] or (more.format(**part) if part["more"] else unnamed)),
            sql=sql.get(part["name"]),
            **figures(part, spend.costs),
        )
        for part in parts
    ]


def _queries(spend: Spend, limit: int) -> list[Query]:
    rows = spend.fetch(f"""
        SELECT query_id, created_at, state, user_name, shape_id, how, {", ".join(MEASURES)}
        FROM own ORDER BY units DESC NULLS LAST, created_at DESC LIMIT {limit}""")
    return [
        Query(
            query_id=row["query_id"],
            created_at=row["created_at"],
            state=row["state"],
            user=spend.shown(row["user_name"]),
            shape=row["shape_id"],
            how=row["how"],
            **figures(row, spend.costs),
        )
        for row in rows
    ]


def _lineage(spend: Spend, found: Found) -> list[Relative]:
    if not spend.fetch("FROM nodes LIMIT 1"):
        return []
    sql = sql_beside(__file__, "lineage")
    relatives = spend.fetch(sql.replace("{models}", spend.totals(KEYS["model"])), id=found.id)
    return [Relative(cost=spend.costs.cost(row.pop("units")), **row) for row in relatives]

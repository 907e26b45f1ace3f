"""The month as a tree: team, dashboard, tile or model, query. At each level the parts add up."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from lakebill.files import sql_beside
from lakebill.report.month import Month

TEAM_SQL = "coalesce(team, if(status = 'attributed', '(no team)', '(' || status || ')'))"

# These bound the page's size, whatever the ledger's.
_LIMITS = {"teams": 40, "shapes": 400, "per_branch": 5}
_SQL_CHARACTERS = 2_000
_GROUPS = {"dbt": "dbt", "tile": "Other tiles", "job": "Jobs", "other": "Other queries"}
_OVERHEADS = {"storage": "Storage", "requests": "Requests to the store", "egress": "Egress"}


@dataclass
class Branch:
    name: str
    kind: str  # team, overhead, dashboard, a spender's kind, query or rest
    cost: Decimal | None = None
    runs: float | None = None  # in a month
    mean_bytes: float | None = None  # measured
    query_id: str | None = None  # of the costliest run
    sql: str | None = None
    branches: list["Branch"] = field(default_factory=list)

    def walk(self, above: tuple["Branch", ...] = ()) -> Iterator[tuple["Branch", ...]]:
        """The path to each branch below this one."""
        for branch in self.branches:
            yield (*above, branch)
            yield from branch.walk((*above, branch))


def drill_down(month: Month) -> Branch:
    root = Branch("", "month", month.total)
    if month.attributed:
        _add_queries(root, month)
    overheads = defaultdict[str, Decimal](Decimal)
    for line in month.bill.lines:
        if name := "Idle time" if line.idle else _OVERHEADS.get(line.driver):
            overheads[name] += line.cost * month.bills_a_month
    root.branches += [Branch(name, "overhead", cost) for name, cost in overheads.items() if cost]
    for branch in [root, *(path[-1] for path in root.walk())]:
        branch.branches = with_rest(branch, len(branch.branches))
    return root


def with_rest(parent: Branch, shown: int) -> list[Branch]:
    """Its costliest branches, and one for whatever else it cost."""
    named = [branch for branch in parent.branches if branch.kind != "rest"]
    named.sort(key=lambda branch: (branch.cost is None, -(branch.cost or 0)))
    kept = named if len(parent.branches) == shown + 1 else named[:shown]
    whole = parent.cost or Decimal(0)
    rest = whole - sum(branch.cost or 0 for branch in kept)
    is_rounding = rest <= whole * Decimal("1e-9")
    return kept if is_rounding or not kept else [*kept, Branch("All others", "rest", rest)]


def _add_queries(root: Branch, month: Month) -> None:
    """The engine's cost is shared out by the units that the plan bills."""
    spend, engine_cost = month.spend, month.engine_cost
    sql = sql_beside(__file__, "drill").format(team=TEAM_SQL, queries=month.queries)
    rows = spend.fetch(sql, **_LIMITS)
    examples = spend.sql_of({row["shape_id"]: row["last_day"] for row in rows if row["shape_id"]})
    placed: dict[tuple[Any, ...], Branch] = {}
    for row in rows:
        per_unit = engine_cost / Decimal(row["all_units"] or 1)
        levels = _levels(row, examples.get(row["shape_id"]), float(month.bills_a_month))
        parent, path = root, tuple[Any, ...]()
        for key, units, branch in levels:
            if (path := (*path, key)) not in placed:
                branch.name = spend.shown(branch.name)
                branch.cost = None if units is None else Decimal(units) * per_unit
                placed[path] = branch
                parent.branches.append(branch)
            parent = placed[path]


def _levels(
    row: dict[str, Any], sql: str | None, bills_a_month: float
) -> list[tuple[Any, float | None, Branch]]:
    """From team to query: what tells each from its siblings, its units, and its branch."""
    group = row["group_id"]
    spender = row["name"] or "Unnamed"
    if row["environment"] not in (None, "prod"):
        spender += f" ({row['environment']})"
    if sql and len(sql) > _SQL_CHARACTERS:
        sql = f"{sql[:_SQL_CHARACTERS]} ..."
    query = Branch(
        (sql or "No SQL was recorded")[:120],
        "query",
        runs=row["queries"] * bills_a_month,
        mean_bytes=row["mean_bytes"],
        query_id=row["query_id"],
        sql=sql,
    )
    dashboard = Branch(row["dashboard"] or _GROUPS[group], "dashboard" if row["dashboard"] else "")
    tile = Branch(spender, row["kind"] or "", runs=row["spender_runs"] * bills_a_month)
    return [
        (row["team"], row["team_units"], Branch(row["team"], "team")),
        (group, row["group_units"], dashboard),
        ((row["spender_id"], row["environment"]), row["spender_units"], tile),
        (row["shape_id"], row["units"], query),
    ]

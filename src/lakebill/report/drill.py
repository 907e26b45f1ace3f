"""The month as a tree: team, dashboard, tile or model, query. At each level the parts add up."""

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
    cost: Decimal | None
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
    spend = month.spend
    sql = sql_beside(__file__, "drill").format(team=TEAM_SQL, queries=month.queries)
    rows = spend.fetch(sql, **_LIMITS)
    examples = spend.sql_of({row["shape_id"]: row["last_day"] for row in rows if row["shape_id"]})
    engine_cost = month.engine_cost

    root, placed = Branch("", "month", month.total), dict[tuple[Any, ...], Branch]()
    for row in rows:
        per_unit = engine_cost / Decimal(row["all_units"] or 1)
        parent, path = root, tuple[Any, ...]()
        for key, units, branch in _levels(
            row, examples.get(row["shape_id"]), float(month.bills_a_month)
        ):
            if (path := (*path, key)) not in placed:
                branch.name = spend.shown(branch.name)
                branch.cost = None if units is None else Decimal(units) * per_unit
                placed[path] = branch
                parent.branches.append(branch)
            parent = placed[path]

    overheads = {"Idle time": month.cost_of(lambda line: line.idle)}
    for driver, name in _OVERHEADS.items():
        overheads[name] = month.cost_of(lambda line, driver=driver: line.driver == driver)
    root.branches += [Branch(name, "overhead", cost) for name, cost in overheads.items() if cost]
    for branch in (root, *placed.values()):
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


def _levels(
    row: dict[str, Any], sql: str | None, bills_a_month: float
) -> list[tuple[Any, float | None, Branch]]:
    group = row["group_id"]
    spender = row["name"] or "Unnamed"
    if row["environment"] not in (None, "prod"):
        spender += f" ({row['environment']})"
    if sql and len(sql) > _SQL_CHARACTERS:
        sql = f"{sql[:_SQL_CHARACTERS]} ..."
    query = Branch(
        (sql or "No SQL was recorded")[:120],
        "query",
        None,
        row["queries"] * bills_a_month,
        row["mean_bytes"],
        row["query_id"],
        sql,
    )
    return [
        (row["team"], row["team_units"], Branch(row["team"], "team", None)),
        (
            group,
            row["group_units"],
            Branch(
                row["dashboard"] or _GROUPS[group], "dashboard" if row["dashboard"] else "", None
            ),
        ),
        (
            (row["spender_id"], row["environment"]),
            row["spender_units"],
            Branch(spender, row["kind"] or "", None, row["spender_runs"] * bills_a_month),
        ),
        (row["shape_id"], row["units"], query),
    ]

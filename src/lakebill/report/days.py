"""What each day's queries cost, by team."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from lakebill.report.drill import TEAM_SQL
from lakebill.report.month import LeftOutError, Month

_TEAMS = 4
_MAX_DAYS = 366


@dataclass(frozen=True)
class Days:
    teams: list[str]
    costs: dict[date, list[Decimal]]  # in the teams' order

    @property
    def highest(self) -> Decimal:
        return max(sum(costs, Decimal(0)) for costs in self.costs.values())


def cost_by_day(month: Month) -> Days:
    """Of a longer history, the last year."""
    rows = month.spend.db.sql(f"""
        WITH daily AS (
            SELECT day, {TEAM_SQL} AS team, sum(units::DOUBLE * weight) AS units
            FROM {month.queries} WHERE units > 0 GROUP BY ALL
        ), teams AS (
            SELECT team, row_number() OVER (ORDER BY sum(units) DESC, team) - 1 AS place
            FROM daily GROUP BY team
        )
        SELECT day, least(place, {_TEAMS}), if(place < {_TEAMS}, team, 'All others'), sum(units)
        FROM daily JOIN teams USING (team) GROUP BY ALL ORDER BY ALL""").fetchall()
    if not rows:
        raise LeftOutError("No query has the figure that this plan bills.")
    first, last = rows[0][0], rows[-1][0]
    if first == last:
        raise LeftOutError(f"All the priced queries ran on {first}.")

    teams = dict(sorted({place: month.spend.shown(team) for _, place, team, _ in rows}.items()))
    per_unit = month.engine_cost / month.bills_a_month / Decimal(sum(row[-1] for row in rows))
    shown = min((last - first).days + 1, _MAX_DAYS)
    costs = {
        last - timedelta(days=ago): [Decimal(0)] * len(teams) for ago in reversed(range(shown))
    }
    for day, place, _, units in rows:
        if day in costs:
            costs[day][place] = Decimal(units) * per_unit
    return Days(list(teams.values()), costs)

"""The portal's views of three tiles in a week, and which of them a result cache would answer.

Trino has no such cache, so this part is a model, of BigQuery's rules.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time

import sqlglot
from sqlglot import exp

from lakebill.errors import LakebillError
from lakebill.lab.course import Project
from lakebill.lab.retailer import RUN_DAY
from lakebill.lab.week import measuring
from lakebill.lab.week.books import FIRST_MONDAY, Arrival, assumed_scale
from lakebill.lab.week.schedule import Tile, ticks

# Assumed.
TILES = {
    "conversion": Tile(board="web", views_per_day=60, hours=(7, 19)),
    "stock_gaps": Tile(board="stores", views_per_day=300, hours=(7, 19)),
    "category_week": Tile(board="buying", views_per_day=120, hours=(7, 19)),
}
SYNCS = {"sales_lines": "1h"}  # other tables change daily, so no result outlives the cache's 24 h

MEASURED_AT = datetime.combine(RUN_DAY, time(9, 30))
NOT_DETERMINISTIC = (
    *(exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.CurrentUser),
    *(exp.Localtime, exp.Localtimestamp, exp.Rand, exp.Uuid),
)
FIRST_VIEW, TABLE_CHANGED = "first view", "its table changed"
NEW_TEXT, UNCACHEABLE = "its text is new", "it calls a function that is not deterministic"


@dataclass(frozen=True)
class View:
    tile: str
    arrival: Arrival
    missed_because: str | None


def fill_in(sql: str, now: datetime) -> str:
    values = {"now": f"{now:%F %T}", "today": f"{now:%F}", "view_id": f"{now:%j%H%M%S}"}
    for name, value in values.items():
        sql = sql.replace("{{ " + name + " }}", value)
    return sql


def template(project: Project, tile: str) -> str:
    return f"/* tile={tile} */\n{project.sql(f'tiles/{tile}.sql')}"


def views(project: Project) -> Iterator[View]:
    """Each tile really runs once, and every miss is taken to read what that run read."""
    templates, scale = {tile: template(project, tile) for tile in TILES}, assumed_scale(project.lab)
    texts = {("tile", tile): fill_in(sql, MEASURED_AT) for tile, sql in templates.items()}
    for measured in measuring.run_once(project, texts):
        tile, sql = measured.name, templates[measured.name]
        changes = sorted(tick for table in measured.reads for tick in ticks(SYNCS.get(table, "1d")))
        is_cacheable = _is_deterministic(tile, texts["tile", tile])
        cached: dict[int, set[str]] = {}  # texts, by how often their tables had changed
        for when in TILES[tile].views():
            text, version = fill_in(sql, FIRST_MONDAY + when), bisect_right(changes, when)
            reason: str | None
            if not is_cacheable:
                reason = UNCACHEABLE
            elif version not in cached:
                reason = TABLE_CHANGED if cached else FIRST_VIEW
            else:
                reason = None if text in cached[version] else NEW_TEXT
            cached.setdefault(version, set()).add(text)
            miss = Arrival(measured.query_id, when, "portal", scale, query_text=text)
            yield View(tile, miss if reason else replace(miss, work=0, cache_hit=True), reason)


def _is_deterministic(tile: str, sql: str) -> bool:
    try:
        return sqlglot.parse_one(sql, dialect="trino").find(*NOT_DETERMINISTIC) is None
    except sqlglot.ParseError as error:
        raise LakebillError(f"The cache's model cannot parse {tile}. Simplify it.") from error

"""The cache behind the reports. Each day has `spend`, `reads` (see spend.sql) and `totals`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from lakebill.attribution import Attributor
from lakebill.attribution.attributor import ONE_DAY
from lakebill.attribution.cache import (
    COMPACT,
    QUICK,
    Day,
    DayCache,
    cache_folder,
    code_digest,
    digest,
    read,
    stamps,
)
from lakebill.files import sql_beside
from lakebill.pricing import QueryCosts
from lakebill.showback.figures import MEASURES
from lakebill.showback.keys import PRECOMPUTED, Key
from lakebill.terminal import progress

_TABLES = {"spend": COMPACT, "reads": COMPACT, "totals": QUICK}
_QUIET_BYTES = 8 * 2**20


class DailySpend:
    def __init__(self, attributor: Attributor, costs: QueryCosts) -> None:
        self._attributor, self._db, self._costs = attributor, attributor.db, costs
        self._folder = cache_folder(attributor.ledger) / "showback"
        self._recipe = digest(
            attributor.recipe, code_digest("showback"), costs.billed_bytes_sql, costs.units_sql
        )
        self._request_files = attributor.ledger.days("requests")

    def files(self, days: Iterable[date]) -> dict[str, dict[date, Path]]:
        cache = DayCache(self._folder, _TABLES, self._recipe)
        return cache.files(self._db, self._inputs(days), self._build)

    def tag_totals(self, key: Key, days: Sequence[date]) -> dict[date, Path]:
        """Any tag can be asked for, so each has its own totals, made when it first is."""

        def build(batch: Sequence[date]) -> None:
            rows = read(self.files(batch)["spend"].values())
            self._db.execute(f"CREATE OR REPLACE TEMP TABLE totals AS {totals_sql(key, rows)}")

        cache = DayCache(self._folder / "tags" / digest(key), {"totals": QUICK}, self._recipe)
        return cache.files(self._db, self._inputs(days), build)["totals"]

    def _inputs(self, days: Iterable[date]) -> dict[date, Day]:
        """A query that starts before midnight makes requests after it."""
        labelled, requests = self._attributor.days, self._request_files
        inputs = {}
        for day in days:
            traces = stamps(requests.get(day, []) + requests.get(day + ONE_DAY, []))
            inputs[day] = replace(labelled[day], inputs=(labelled[day].inputs, traces))
        return inputs

    def _build(self, days: Sequence[date]) -> None:
        attributor = self._attributor
        if sum(attributor.days[day].query_bytes for day in days) > _QUIET_BYTES:
            progress(f"Attributing the queries of {days[0]} to {days[-1]}, for the cache.")
        attributor.view_days("spend_queries", "queries", days)
        attributor.attribute("spend_queries", days)
        attributor.view_days("batch_scans", "scans", days)
        attributor.view_days("batch_requests", "requests", [*days, *(d + ONE_DAY for d in days)])
        sql = sql_beside(__file__, "spend")
        sql = sql.replace("{billed_bytes}", self._costs.billed_bytes_sql)
        self._db.execute(sql.replace("{units}", self._costs.units_sql))
        totals = " UNION ALL ".join(totals_sql(key, key.relation) for key in PRECOMPUTED)
        self._db.execute(f"CREATE OR REPLACE TEMP TABLE totals AS {totals} ORDER BY day, key")


def key_number(key: Key) -> int:
    """Totals are sorted by it, so that one key's are read without the others."""
    return PRECOMPUTED.index(key) if key in PRECOMPUTED else -1


def totals_sql(key: Key, rows: str) -> str:
    details = (
        f"{detail if detail in key.details else 'NULL::TEXT'} AS {detail}"
        for detail in ("kind", "environment", "shape_id")
    )
    return f"""
        SELECT day, {key_number(key)} AS key, status, ({key.id_sql})::TEXT AS id,
            ({key.name_sql or key.id_sql})::TEXT AS name, {", ".join(details)},
            {", ".join(f"sum({measure})::BIGINT AS {measure}" for measure in MEASURES)},
            min(created_at) AS first_at, max(created_at) AS last_at
        FROM {rows} GROUP BY ALL"""

"""A period's queries, attributed and priced."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time
from functools import cached_property
from pathlib import Path
from typing import Any

from lakebill import pricing
from lakebill.attribution import Attributor, Sources
from lakebill.attribution.attributor import ONE_DAY
from lakebill.attribution.cache import read
from lakebill.errors import LakebillError
from lakebill.ledger import Ledger, Selection, fetch_rows
from lakebill.pricing.workload import missed_queries
from lakebill.settings import Settings
from lakebill.showback.daily import DailySpend, key_number, totals_sql
from lakebill.showback.figures import SUMS, Figures, Period, figures
from lakebill.showback.keys import HOW, PRECOMPUTED, TAG_VALUE_MACRO, Key
from lakebill.showback.tariff import tariff
from lakebill.sqltext import mask_emails, mask_sql


class Spend:
    """What `top`, `trace` and `diff` read."""

    def __init__(
        self,
        settings: Settings,
        selection: Selection | None = None,
        *,
        plan: pricing.Plan | None = None,
        masked: bool = True,
    ) -> None:
        self.selection, self.masked = selection or Selection(), masked
        self.ledger = Ledger(settings.ledger_dir)
        if not self.ledger.days("queries"):
            raise LakebillError(
                f"The ledger in {self.ledger.folder} has no queries. Add some with `lakebill "
                "import` or `lakebill meter`, or set LAKEBILL_LEDGER to another ledger."
            )
        self.db = self.ledger.connect(self.selection)
        self.db.execute(f"SET parquet_metadata_cache = true; {TAG_VALUE_MACRO}")
        self.plan, self.costs = tariff(self.db, self.ledger, settings, self.selection, plan)
        self._attributor = Attributor(self.db, self.ledger, Sources.of(settings))
        self._daily = DailySpend(self._attributor, self.costs)
        self._days = self._attributor.days_of(self.selection)

    def totals(self, key: Key) -> str:
        """A relation of sums by day, status and the key's id, name and details."""
        whole = [day for day in self._days if self._is_whole(day)]
        parts = []
        if whole:
            files = (
                self._files["totals"] if key in PRECOMPUTED else self._daily.tag_totals(key, whole)
            )
            cached = read(files[day] for day in whole)
            parts.append(f"FROM {cached} WHERE key = {key_number(key)}")
        if not whole or whole != self._days:
            cut = [day for day in self._days if day not in whole]
            parts.append(totals_sql(key, self._rows(key.relation, cut)))
        return self._priced(f"({' UNION ALL '.join(parts)})")

    def rows(self, relation: str) -> str:
        """The period's rows of `spend` or `reads`."""
        return self._priced(self._rows(relation, self._days))

    def fetch(self, sql: str, **parameters: object) -> list[dict[str, Any]]:
        return fetch_rows(self.db, sql, **parameters)

    def shown(self, name: Any) -> Any:
        return mask_emails(name) if self.masked and isinstance(name, str) else name

    def sql_of(self, shapes: dict[str, date]) -> dict[str, str]:
        """An example of each shape, given a day on which it ran."""
        if not shapes:
            return {}
        examples = self.db.execute(
            f"""SELECT DISTINCT ON (shape_id) shape_id, sql, source
            FROM {self._attributor.examples(set(shapes.values()))}
            WHERE shape_id IN $shapes ORDER BY day DESC""",
            {"shapes": list(shapes)},
        )
        return {
            shape: mask_sql(sql, source) if self.masked else sql
            for shape, sql, source in examples.fetchall()
        }

    @cached_property
    def by_how(self) -> list[dict[str, Any]]:
        """Sums for each status and way of attributing, costliest first, and last for them all."""
        return self.fetch(f"""
            SELECT status, id AS how, {SUMS}, min(first_at) AS first_at, max(last_at) AS last_at
            FROM {self.totals(HOW)}
            GROUP BY GROUPING SETS ((status, id), ())
            ORDER BY grouping(status), units DESC NULLS LAST, queries DESC, how""")

    @property
    def total(self) -> Figures:
        """Every query, and idle time where the plan bills it."""
        total = Figures(**figures(self.by_how[-1], self.costs))
        if self.costs.idle is None:
            return total
        return replace(total, cost=(total.cost or 0) + self.costs.idle)

    @property
    def period(self) -> Period:
        since, until, run = self.selection.since, self.selection.until, self.selection.run
        return Period(
            since or self.by_how[-1]["first_at"], until or self.by_how[-1]["last_at"], run
        )

    @property
    def notes(self) -> list[str]:
        """What the prices assume, and what the ledger is known to lack in this period."""
        missed = missed_queries(self.db, self.selection)
        lacks = [f"The ledger lacks {missed} queries that polling missed."] if missed else []
        return [*self.costs.notes, *lacks]

    def _is_whole(self, day: date) -> bool:
        since, until, start = (
            self.selection.since,
            self.selection.until,
            datetime.combine(day, time()),
        )
        return not (
            self.selection.run or (since and since > start) or (until and until < start + ONE_DAY)
        )

    def _rows(self, relation: str, days: Sequence[date]) -> str:
        # With no day to read, any other's file gives the columns and the condition no rows.
        files = self._files if days else self._daily.files([max(self._attributor.days)])
        paths = [files[relation][day] for day in days or files[relation]]
        return f"(FROM {read(paths)} WHERE {self._condition})"

    @cached_property
    def _condition(self) -> str:
        return self.ledger.condition(self.selection)

    def _priced(self, relation: str) -> str:
        """On a plan that bills time, a month with more demand than capacity is scaled to fit."""
        if self.costs.share_sql == "1":
            return relation
        share = self.costs.share_sql.replace("created_at", "day::TIMESTAMP")
        return f"""(
            SELECT * REPLACE (
                units::DECIMAL(26, 0) * {share} AS units,
                test_units::DECIMAL(26, 0) * {share} AS test_units
            ) FROM {relation})"""

    @cached_property
    def _files(self) -> dict[str, dict[date, Path]]:
        return self._daily.files(self._days)

"""Attribution in two steps: labels, which are costly and cached by day, then cheap joins."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from functools import cached_property
from pathlib import Path

import duckdb

from lakebill.attribution.cache import (
    COMPACT,
    Day,
    DayCache,
    cache_folder,
    code_digest,
    digest,
    read,
    stamps,
)
from lakebill.attribution.owners import CLAIM_COLUMNS, read_claims
from lakebill.attribution.rules import labels_sql, load_rules
from lakebill.attribution.side_tables import define_side_tables, load
from lakebill.attribution.sources import Sources
from lakebill.files import sql_beside
from lakebill.ledger import Ledger, Selection
from lakebill.sqltext import define_macros, mask_emails

ONE_DAY = timedelta(days=1)

_OWNERSHIP = ("team", "owner", "data_product")
_NAMES = ("name", "tile", "dashboard", "job", "environment", *_OWNERSHIP)


class Attributor:
    """Works in the session `db`, where it makes the views `nodes`, `content` and `executions`."""

    def __init__(self, db: duckdb.DuckDBPyConnection, ledger: Ledger, sources: Sources) -> None:
        self.db, self.ledger, self.sources = db, ledger, sources
        self.folder = cache_folder(ledger) / "attribution"
        self._query_files, self._scan_files = ledger.days("queries"), ledger.days("scans")
        rules, owners = (path and path.read_bytes() for path in (sources.rules, sources.owners))
        self._labels_recipe = digest(code_digest("attribution", "sqltext"), rules)
        side_tables = define_side_tables(db, sources, self.folder)
        self.recipe = digest(self._labels_recipe, owners, side_tables)

    @cached_property
    def days(self) -> dict[date, Day]:
        """A day's labels also depend on the day before, where a dbt node may have started."""
        own = {day: stamps(paths) for day, paths in self._query_files.items()}
        return {
            day: Day(
                query_bytes=sum(size for _, size, _ in own[day]),
                inputs=(own[day], own.get(day - ONE_DAY), stamps(self._scan_files.get(day, ()))),
            )
            for day in own
        }

    def days_of(self, selection: Selection) -> list[date]:
        """The days that may hold the selection's queries."""
        first = selection.since.date() if selection.since else date.min
        days = [day for day in self.days if day >= first]
        if selection.until:
            days = [day for day in days if datetime.combine(day, time()) < selection.until]
        if selection.run:
            with self.ledger.connect(selection) as db:
                found = db.sql("SELECT DISTINCT created_at::DATE FROM queries").fetchall()
            return [day for day in days if (day,) in found]
        return days

    def attribute(self, queries: str, days: Iterable[date]) -> None:
        """Make the view `attributed` for the relation `queries`, whose rows lie in `days`."""
        self._define_macros()
        load(self.db, "claims", CLAIM_COLUMNS, read_claims(self.sources.owners))
        if files := self._files(days)["labels"]:
            labels = read(files.values())
        else:
            self._label([])
            labels = "labels"
        self.db.execute(f"CREATE OR REPLACE TEMP VIEW query_labels AS FROM {labels}")
        self.db.execute(f"CREATE OR REPLACE TEMP VIEW narrowed_queries AS FROM {queries}")
        self.db.execute(sql_beside(__file__, "subjects"))
        self.db.execute(sql_beside(__file__, "attributed"))

    def mask_names(self) -> None:
        """Mask the e-mail addresses in what `attributed` adds to a query."""
        for table, columns in (("subjects", _NAMES), ("claimed", _OWNERSHIP)):
            for column in columns:
                found = self.db.sql(
                    f"SELECT DISTINCT {column} FROM {table} WHERE {column} ~ '.*@.*'"
                )
                if names := [name for (name,) in found.fetchall()]:
                    self.db.execute(
                        f"UPDATE {table} SET {column} = masked "
                        f"FROM (SELECT unnest($1) AS plain, unnest($2) AS masked) "
                        f"WHERE {column} = plain",
                        [names, list(map(mask_emails, names))],
                    )

    def examples(self, days: Iterable[date]) -> str:
        """A relation of one unmasked text for each shape and day: day, shape_id, source, sql."""
        return read(self._files(days)["examples"].values())

    def view_days(self, view: str, table: str, days: Iterable[date]) -> None:
        """Make a view of these days of a ledger table."""
        files = self.ledger.days(table)
        paths = [path for day in sorted(set(days)) for path in files.get(day, ())]
        rows = self.ledger.read(self.db, table, paths)
        self.db.execute(f"CREATE OR REPLACE TEMP VIEW {view} AS {rows.sql_query()}")

    def _files(self, days: Iterable[date]) -> dict[str, dict[date, Path]]:
        cache = DayCache(self.folder, {"labels": COMPACT, "examples": COMPACT}, self._labels_recipe)
        return cache.files(self.db, {day: self.days[day] for day in days}, self._label)

    def _define_macros(self) -> None:
        define_macros(self.db)
        self.db.execute(sql_beside(__file__, "macros"))

    def _label(self, days: Sequence[date]) -> None:
        rules = load_rules(self.db, self.sources.rules)
        self._define_macros()
        self.view_days("batch_scans", "scans", days)
        self.view_days("own_queries", "queries", days)
        self.view_days("earlier_queries", "queries", {day - ONE_DAY for day in days} - set(days))
        # Queries that agree in all that the rules read are labelled as one.
        carriers = ", ".join(sorted({rule.read for rule in rules}))
        self.db.execute(sql_beside(__file__, "evidence").replace("{carriers}", carriers))
        self.db.execute(
            f"CREATE OR REPLACE TEMP TABLE found AS {labels_sql(rules, 'distinct_evidence')}"
        )
        self.db.execute(sql_beside(__file__, "dbt_statements"))
        self.db.execute(sql_beside(__file__, "labels"))

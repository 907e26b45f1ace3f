"""The queries to advise on, as a month, and what they would cost if they did less."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from lakebill import pricing
from lakebill.attribution import Attributor, Sources
from lakebill.attribution.side_tables import load
from lakebill.errors import LakebillError
from lakebill.files import sql_beside
from lakebill.ledger import Ledger, Selection, fetch_rows
from lakebill.pricing.bill import Usage, charge, total_cost
from lakebill.pricing.month import DAYS_OF_WORK, month_workload
from lakebill.pricing.shapes import PerByte
from lakebill.pricing.workload import missed_queries, observed_workload, within_limits
from lakebill.settings import Settings

_RECURRING = """JOIN (
    SELECT run_id, sum(per_month) AS per_month, max(COLUMNS(['byte_scale', 'cpu_scale']))
    FROM recurring WHERE per_month > 0 GROUP BY run_id
) USING (run_id)"""
_CHANGES = {"change": "INTEGER", "shape": "UBIGINT", "bytes_kept": "DOUBLE", "time_kept": "DOUBLE"}


class Change(NamedTuple):
    """Every run of a shape, with these shares of its bytes and of its CPU and running time."""

    shape: int
    bytes_kept: float = 1
    time_kept: float = 1


class Load(NamedTuple):
    """A share of a shape's runs, changed."""

    change: Change
    runs: float


class Workload:
    """Makes the table `work` and the view `work_scans` in `db`."""

    def __init__(
        self, settings: Settings, chosen: Selection | pricing.Month, plan: pricing.Plan | None
    ) -> None:
        self.month = chosen if isinstance(chosen, pricing.Month) else None
        self.selection = chosen if isinstance(chosen, Selection) else Selection()
        ledger = Ledger(settings.ledger_dir)
        self.db = db = ledger.connect(self.selection)
        [(self.first_at, self.last_at, self.recorded_days, simulated)] = db.sql("""
            SELECT min(created_at), max(created_at), count(DISTINCT created_at::DATE),
                count(*) FILTER (list_contains(tags, 'simulated=true'))
            FROM queries WHERE client IS DISTINCT FROM 'lakebill'""").fetchall()
        if not self.recorded_days:
            raise LakebillError(
                "There are no queries to advise on. Record some with `lakebill meter` or "
                "`lakebill import`, or widen --since, --until and --run."
            )
        self.days: int = (self.last_at.date() - self.first_at.date()).days + 1
        self.basis = "Simulated" if simulated else "Measured"  # of whatever counts its queries
        self.plan = plan or pricing.choose_plan(settings.plan, settings.cost_dir, db)
        attributor = Attributor(db, ledger, Sources.of(settings))
        attributor.attribute("queries", attributor.days_of(self.selection))
        with within_limits():
            notes = self._project(self.month) if self.month else self._observe()
        self.notes = [*notes, *self.costs.notes]
        if simulated:
            self.notes.append(f"Simulated: {simulated:,} of the queries, by their own tag.")
        if not isinstance(self.plan.compute, PerByte):
            self.notes.append("Assumed: a query's CPU and running time fall with its bytes.")

    def fetch(self, sql: str, **parameters: object) -> list[dict[str, Any]]:
        return fetch_rows(self.db, sql, **parameters)

    @within_limits()
    def monthly_costs(self, changes: Collection[Change]) -> dict[Change, Decimal | None]:
        """None where none of the shape's queries has the figure that the plan bills."""
        listed = list(changes)
        rows = ({"change": at} | change._asdict() for at, change in enumerate(listed))
        load(self.db, "changes", _CHANGES, rows)
        found = self.db.sql(sql_beside(__file__, "repriced").format(units=self.costs.units_sql))
        return {
            listed[at]: None if units is None else self.costs.cost(round(units))
            for at, units in found.fetchall()
        }

    @within_limits()
    def replayed_cost(self, loads: Iterable[Load] = ()) -> Decimal:
        """A month on a plan that bills time, idle included, if these shapes did only this much."""
        from lakebill.pricing.replay import Replay  # per-byte plans never wait for numpy

        rows = (change._asdict() | {"runs": runs} for change, runs in loads)
        load(self.db, "loads", {"shape": "UBIGINT", "time_kept": "DOUBLE", "runs": "DOUBLE"}, rows)
        whole = month_workload(self.db, self.month) if self.month else observed_workload(self.db)
        arrivals = sql_beside(__file__, "replayed").format(arrivals=whole.arrivals)
        usage = [
            Usage(pool.sku, pool.period, "", pool.paid / pool.sku.price.unit_size, "modelled")
            for pool in Replay(replace(whole, arrivals=arrivals)).pools(self.plan)
        ]
        cost = total_cost(charge(usage, self.plan))
        return cost if self.month else cost * DAYS_OF_WORK / self.days

    def _project(self, month: pricing.Month) -> list[str]:
        workload = month_workload(self.db, month)
        self.costs = pricing.query_costs(self.db, self.plan, workload=workload)
        share = self.costs.share_sql.replace("created_at", f"TIMESTAMP '{month.start}'")
        self._make_work("per_month, byte_scale, cpu_scale", share, _RECURRING)
        return list(workload.notes)

    def _observe(self) -> list[str]:
        self.costs = pricing.query_costs(self.db, self.plan, self.selection)
        weights = f"{DAYS_OF_WORK} / {self.days} AS per_month, 1 AS byte_scale, 1 AS cpu_scale"
        self._make_work(weights, self.costs.share_sql)
        first, last = self.first_at.date(), self.last_at.date()
        seen = f"the {self.days:,} from {first} to {last}" if self.days > 1 else f"{first}"
        notes = [f"Assumed: a month is {DAYS_OF_WORK} days like {seen}."]
        if missed := missed_queries(self.db, self.selection):
            notes.append(f"The ledger lacks {missed} queries that polling missed.")
        return notes

    def _make_work(self, weights: str, share: str, recurring: str = "") -> None:
        sql = sql_beside(__file__, "work")
        self.db.execute(sql.format(weights=weights, share=share, recurring=recurring))

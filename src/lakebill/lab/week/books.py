"""A ledger of simulated weeks, kept apart from the lab's own, which holds only what really ran."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

import pyarrow as pa

from lakebill import attribution, pricing, showback
from lakebill.files import sql_beside
from lakebill.lab import months
from lakebill.lab.bench import Lab
from lakebill.lab.course import Project
from lakebill.ledger import Ledger, Selection
from lakebill.pricing import sizing
from lakebill.pricing.candidates import Goal
from lakebill.pricing.one_query import cost_of_reading
from lakebill.pricing.workload import observed_workload

WEEK = timedelta(weeks=1)
FIRST_MONDAY = datetime.fromisoformat("2026-11-02")
LEDGER = "target/simulated"  # as each chapter's lakebill.toml says
ON_DEMAND, RESERVATION = "bigquery-on-demand", "bigquery-enterprise"


@dataclass(frozen=True)
class Arrival:
    """One assumed repeat of a query that was measured."""

    measured_id: str
    into_week: timedelta
    user_name: str
    work: float  # its bytes and CPU, for each of the measured query's
    cache_hit: bool = False
    query_text: str | None = None  # these two are as measured, unless given
    wall_seconds: float | None = None


def assumed_scale(lab: Lab) -> float:
    return float(months.month(lab, "start").scale)


class Books:
    """Starts empty, in a project's folder, and is attributed by that project's cost/ folder."""

    def __init__(self, project: Project) -> None:
        self._lab = project.lab
        own = {"ledger": project.folder / LEDGER, "cost_dir": project.folder / "cost"}
        self.settings = project.lab.settings.model_copy(update=own | {"dbt_manifests": []})
        shutil.rmtree(self.settings.ledger_dir, ignore_errors=True)
        self._ledger = Ledger(self.settings.ledger_dir)
        self._weeks: dict[str, Selection] = {}

    def add(self, name: str, arrivals: Iterable[Arrival]) -> None:
        """The next week, as the run simulated/NAME."""
        run, monday = f"simulated/{name}", FIRST_MONDAY + WEEK * len(self._weeks)
        self._weeks[name] = Selection(monday, monday + WEEK)
        rows = [
            vars(arrival)
            | {
                "query_id": f"simulated-{name}-{number:05}",
                "run_id": run,
                "created_at": monday + arrival.into_week,
            }
            for number, arrival in enumerate(arrivals)
        ]
        with self._lab.ledger.connect() as db:
            db.register("arrivals", pa.Table.from_pylist(rows))
            for table in ("queries", "scans"):
                self._ledger.merge(table, db, db.sql(sql_beside(__file__, f"repeat_{table}")))
        span = {"started_at": monday, "wall_seconds": WEEK.total_seconds()}
        self._ledger.add("runs", [{"run_id": run, "name": run, "succeeded": True} | span])

    def plan(self, name: str) -> pricing.Plan:
        """One of the lab's, at prices that no file of the attendee's can change."""
        return pricing.load_plan(name, self._lab.settings.cost_dir)

    def bill(self, name: str, plan: pricing.Plan) -> pricing.Bill:
        week = self._weeks[name]
        db = self._ledger.connect(week)
        attribution.attach(db, self._ledger, self.settings, week)
        return pricing.price_observed(db, plan, week, attribution.BY_SPENDER)

    def spend(self, name: str) -> showback.Spend:
        return showback.Spend(self.settings, self._weeks[name], plan=self.plan(months.PER_BYTE))

    def size(self, name: str, plans: Sequence[pricing.Plan]) -> sizing.Sizing:
        week = self._weeks[name]
        return sizing.size(observed_workload(self._ledger.connect(week), week), plans, Goal())


def unit_cost(lab: Lab, scanned_bytes: int) -> Decimal:
    """Of one query on the per-byte plan, at the assumed scale."""
    plan = pricing.load_plan(months.PER_BYTE, lab.settings.cost_dir)
    return cost_of_reading(plan, round(scanned_bytes * assumed_scale(lab)), None, 1) or Decimal(0)

"""A dashboard server: one tile, and a pool that checks its connections."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from lakebill import pricing
from lakebill.files import sql_beside
from lakebill.lab.course import Desk, Project, retail
from lakebill.pricing.shapes import PerSecond

PLAN = "redshift-serverless"
VIEWS_A_DAY, OFFICE_HOURS = 40, (7, 19)
DAY_SECONDS = 86_400


class Pool(BaseModel, extra="forbid"):
    when: Literal["timer", "borrow", "never"]
    every_seconds: int = Field(default=60, ge=5, le=DAY_SECONDS)
    send: Literal["query", "ping"] = "query"


def views(desk: Desk, project: Project) -> pricing.Recurring:
    retail.on_the_eve(desk)
    tile = project.query("tile", sql_beside(__file__, "refunds_yesterday"))
    return tile.daily(VIEWS_A_DAY, hours=OFFICE_HOURS)


def health_checks(project: Project, pool: Pool) -> list[pricing.Recurring]:
    """Those that reach the warehouse: one is measured, and the pool's settings repeat it."""
    if pool.when == "never" or pool.send == "ping":
        return []
    check = project.query("health check", "SELECT 1")
    if pool.when == "borrow":
        return [check.daily(VIEWS_A_DAY, hours=OFFICE_HOURS)]
    return [check.daily(DAY_SECONDS // pool.every_seconds)]


def awake_hours(bill: pricing.Bill) -> float:
    warehouse = bill.plan.compute
    assert isinstance(warehouse, PerSecond)
    unit_hours = sum((line.quantity for line in bill.lines if line.driver == "compute"), Decimal(0))
    return float(unit_hours / warehouse.units_per_hour)

"""The retailer sells advertising on its site. Several chapters are about the adverts' events."""

from lakebill.lab.adverts.day import Day, Job, view_tiles
from lakebill.lab.adverts.events import LATE_DAYS, Adverts
from lakebill.lab.adverts.source import day_totals_sql, history_days, load, reconcile

__all__ = [
    "LATE_DAYS",
    "Adverts",
    "Day",
    "Job",
    "day_totals_sql",
    "history_days",
    "load",
    "reconcile",
    "view_tiles",
]

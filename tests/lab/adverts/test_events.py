from datetime import timedelta

import duckdb
import pyarrow.compute as pc

from lakebill.lab.adverts import LATE_DAYS, Adverts
from lakebill.lab.retailer import RUN_DAY

ADVERTS = Adverts(seed=3, days=20, events_per_day=3_000)


def test_a_seed_gives_its_own_events_every_time():
    assert ADVERTS.deliveries() == Adverts(3, 20, 3_000).deliveries()
    assert ADVERTS.deliveries() != Adverts(4, 20, 3_000).deliveries()


def test_a_longer_history_changes_no_recent_event():
    longer = Adverts(3, 25, 3_000).events()
    recent = longer.filter(pc.field("event_date") > RUN_DAY - timedelta(days=20))

    assert recent.sort_by("event_id") == ADVERTS.events().sort_by("event_id")


def test_events_are_late_by_every_number_of_days_up_to_the_limit():
    deliveries = ADVERTS.deliveries()
    days_late = pc.days_between(deliveries["event_date"], deliveries["loaded_date"])

    assert set(days_late.to_pylist()) == set(range(LATE_DAYS + 1))
    assert pc.max(deliveries["loaded_date"]).as_py() == RUN_DAY


def test_an_event_is_its_last_delivery():
    deliveries, events = ADVERTS.deliveries(), ADVERTS.events()
    last = duckdb.sql("SELECT event_id, arg_max(spend_minor, loaded_at) FROM deliveries GROUP BY 1")

    assert len(events) < len(deliveries)
    assert sorted(last.fetchall()) == sorted(
        zip(events["event_id"].to_pylist(), events["spend_minor"].to_pylist(), strict=True)
    )


def test_every_event_has_a_customer():
    customers = set(ADVERTS.customers()["customer_id"].to_pylist())

    assert set(ADVERTS.events()["customer_id"].to_pylist()) == customers

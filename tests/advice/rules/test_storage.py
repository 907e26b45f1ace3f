from datetime import date, timedelta
from decimal import Decimal

from lakebill import pricing
from lakebill.advice.rules.unexpired_snapshots import unexpired_snapshots
from lakebill.advice.rules.unowned_storage import unowned_storage
from tests.estate import NOON


def audit(estate, day, *holdings):
    own = {"audit_id": f"a{day}", "audited_at": NOON + timedelta(day), "prefix": "s3://lake"}
    rows = [
        own
        | {"class": kind, "namespace": "shop", "table_name": table}
        | {"objects": 9, "size_bytes": gib and gib * 2**30}
        for kind, table, gib in holdings
    ]
    estate.ledger.add("storage", rows)


def savings(estate, rule, **options):
    return {found.subject: found.monthly_saving for found in estate.findings(rule, **options)}


def test_only_what_no_table_references_is_unowned(estate):
    estate.query()
    owned = [(kind, "t", 900) for kind in ("current", "history", "raw", "other", "unknown")]
    unowned = [("ownerless", "a", 60), ("ownerless", "b", 40), ("orphan", "t", 10)]
    audit(estate, 0, *owned, *unowned, ("multipart", None, None))

    assert savings(estate, unowned_storage) == {
        "ownerless files in shop": Decimal("2.3"),
        "orphan files in shop": Decimal("0.23"),
    }
    assert savings(estate, unowned_storage, plan="bigquery-on-demand") == {}


def test_the_latest_audit_counts_unless_a_month_names_another(estate):
    estate.query(run_id=estate.run("daily"))
    audit(estate, 0, ("ownerless", "a", 100))
    audit(estate, 1, ("current", "t", 100))
    runs = [pricing.Recurring("daily", "daily", Decimal(30))]
    month = pricing.Month(runs, date(2026, 11, 1), "first", Decimal(10))

    assert savings(estate, unowned_storage) == {}
    assert savings(estate, unowned_storage, workload=month) == {"ownerless files in shop": 23}


def test_with_no_audit_it_says_how_to_make_one(estate):
    estate.query()

    assert "`lakebill storage`" in estate.advice(unowned_storage).not_run["unowned_storage"]


def test_history_is_waste_only_when_it_is_large_and_nothing_expires_it(estate):
    estate.query("ALTER TABLE shop.Tended EXECUTE expire_snapshots")
    for table in ("nightly", "forgotten"):
        made = {"statement_type": "create_table_as", "output_table": f"lake.shop.{table}"}
        estate.query(f"create or replace table {table} as select 1", **made)
    history = [("history", "compacted", 100), ("history", "tended", 100), ("history", "busy", 20)]
    history += [("history", "nightly", 700), ("history", "forgotten", 900)]
    audit(estate, 0, *history, *(("current", table, 100) for _, table, _ in history))

    assert savings(estate, unexpired_snapshots) == {
        "table shop.compacted": Decimal("2.3"),
        "table shop.forgotten": Decimal("4.6"),
    }

from datetime import datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

from lakebill.lab.week.books import Arrival, Books
from lakebill.ledger import Ledger
from lakebill.settings import load_settings

GB = 10**9


def test_weeks_are_copies_of_a_measured_query_in_a_ledger_of_their_own(tmp_path):
    settings = load_settings(state_dir=tmp_path / "state")
    measured = Ledger(settings.ledger_dir)
    query = {"source": "trino", "query_id": "q", "scanned_bytes": GB}
    query["created_at"] = datetime.fromisoformat("2026-10-28")
    measured.add("queries", [query | {"state": "finished", "wall_seconds": 1, "query_text": "x"}])
    measured.add("scans", [query | {"table_name": "lake.raw.sales_lines"}])
    lab = SimpleNamespace(settings=settings, ledger=measured)
    books = Books(SimpleNamespace(lab=lab, folder=tmp_path / "chapter"))

    books.add("before", (Arrival("q", timedelta(days=day), "finance", 50) for day in range(4)))
    hit = Arrival("q", timedelta(hours=1), "finance", 0, cache_hit=True)
    books.add("after", [Arrival("q", timedelta(), "finance", 50), hit])

    bills = [books.bill(week, books.plan("athena")).total for week in ("before", "after")]
    assert bills == [Decimal(1), Decimal("0.25")]  # 50 GB at USD 5 a TB, four times and once
    simulated = Ledger(books.settings.ledger_dir).connect()
    assert simulated.sql("SELECT DISTINCT tags FROM queries").fetchall() == [
        (["simulated=true", "measured_as=q"],)
    ]
    assert simulated.sql("SELECT sum(scanned_bytes) FROM scans").fetchall() == [(250 * GB,)]
    assert measured.connect().sql("SELECT count(*) FROM queries").fetchall() == [(1,)]

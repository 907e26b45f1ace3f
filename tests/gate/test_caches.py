"""Requests that the two reads of each try were seen to make. None is a read with no span."""

import pytest

from lakebill.gate import caches
from lakebill.settings import load_settings
from lakebill.units import utc_now


@pytest.mark.parametrize(
    ("tries", "reason"),
    [
        ([(3, 3)], None),
        ([(1, 2)], None),
        ([(3, None), (3, 2), (3, 3)], None),
        ([(3, 1)] * 3, "the catalog has a cache on, so they would vary"),
        ([(None, None)] * 3, "Trino traces no S3 requests for this catalog"),
    ],
)
def test_dropped_spans_do_not_pass_for_a_cache(ledger, monkeypatch, tries, reason):
    ids = [[f"{at}a", f"{at}b"] for at in range(len(tries))]
    traced = {"meter": "trace", "made_at": utc_now()}
    ledger.add(
        "requests",
        (
            traced | {"request_id": query_id, "query_id": query_id, "requests": count}
            for pair, counts in zip(ids, tries, strict=True)
            for query_id, count in zip(pair, counts, strict=True)
        ),
    )
    monkeypatch.setattr(caches, "_read_a_new_table_twice", lambda *_: ids.pop(0))
    monkeypatch.setattr(caches.meter, "await_requests", lambda _: True)

    assert caches.why_not_counted(load_settings(ledger=ledger.folder), "scratch") == reason

from decimal import Decimal
from types import SimpleNamespace

from lakebill import pricing
from lakebill.pricing.storage_tariff import storage_tariff
from lakebill.storage import Amount, Holding
from lakebill.units import GIB
from tests.pricing.conftest import MONDAY


def test_tables_share_their_class_by_bytes_and_a_tier_with_no_price_is_unknown():
    holdings = [
        Holding("current", "ns", table, tier, Amount(1, gib * GIB), Amount())
        for table, tier, gib in (("a", None, 100), ("b", None, 10), ("c", "DEEP_ARCHIVE", 1))
    ]
    audit = SimpleNamespace(audited_at=MONDAY, holdings=holdings)

    tariff = storage_tariff(audit, pricing.load_plan("athena"))

    assert list(map(tariff.monthly_cost, holdings)) == [Decimal("2.3"), Decimal("0.23"), None]
    assert (tariff.of(holdings[:2]), tariff.of(holdings)) == (Decimal("2.53"), None)

from datetime import timedelta
from decimal import Decimal

import pytest

from lakebill.errors import LakebillError
from lakebill.units import format_bytes, format_money, parse_bytes, parse_duration


@pytest.mark.parametrize(
    ("size_bytes", "text"),
    [(None, "unknown"), (0, "0 B"), (1_023, "1023 B"), (1_536, "1.5 KiB"), (-(2**30), "-1.0 GiB")],
)
def test_bytes_are_binary_and_unknown_is_not_zero(size_bytes, text):
    assert format_bytes(size_bytes) == text


@pytest.mark.parametrize(
    ("amount", "text"),
    [("1032.424", "1,032.42"), ("0.34", "0.34"), ("0.0000504", "0.000050"), ("0E-18", "0.00")],
)
def test_a_real_cost_never_prints_as_nothing(amount, text):
    assert format_money(Decimal(amount)) == text


def test_a_duration_needs_its_unit():
    assert parse_duration("1.5H") == timedelta(minutes=90)
    with pytest.raises(LakebillError, match="7d"):
        parse_duration("7")


def test_a_size_is_binary_however_it_is_spelled():
    assert set(map(parse_bytes, ["1.5GiB", "1.5 gb", "1536M", "1610612736", "1610612736B"])) == {
        3 << 29
    }
    with pytest.raises(LakebillError, match="500MiB"):
        parse_bytes("1,5 GB")

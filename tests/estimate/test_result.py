from lakebill.estimate import Bytes, Estimate, TableEstimate

JOINED = TableEstimate("lake.s.fact", Bytes(expected_bytes=10, upper_bound_bytes=100))
SMALL = TableEstimate("lake.s.dim", Bytes(1, 1))


def test_a_cap_is_held_against_the_upper_bound():
    estimate = Estimate("select", 1, [SMALL, JOINED])

    assert estimate.refusal(101) is None
    assert estimate.refusal(100).endswith("of lake.s.fact.")


def test_unknown_bytes_are_under_no_cap():
    estimate = Estimate("select", 1, [SMALL, TableEstimate("pg.public.orders")])

    assert "pg.public.orders are unknown" in estimate.refusal(2**60)

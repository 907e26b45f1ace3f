from datetime import date

import pytest

from lakebill.lab.adverts.source import Reconciliation

FIRST, LAST = date(2026, 10, 12), date(2026, 10, 14)


@pytest.mark.parametrize(
    ("missing_by_day", "said"),
    [
        ({}, "every day agrees"),
        ({LAST: 1_200, FIRST: 30}, "1,230 events missing, from 2026-10-12 to 2026-10-14"),
        (
            {FIRST: 5, LAST: -5},
            "5 events missing and 5 events too many, from 2026-10-12 to 2026-10-14",
        ),
        ({FIRST: 0}, "the right counts but other values, on 2026-10-12"),
    ],
)
def test_a_reconciliation_says_what_differs_and_when(missing_by_day, said):
    found = Reconciliation(missing_by_day)

    assert str(found) == said
    assert found.agrees == (not missing_by_day)

from itertools import combinations

import pytest

from lakebill import prove
from lakebill.errors import LakebillError
from lakebill.prove import rows
from lakebill.prove.tolerance import Tolerance

pytestmark = pytest.mark.stack

# For each type, values that a careless encoding takes for one another.
LOOKALIKES = {
    "bigint": ["0", "-1", "NULL"],
    "boolean": ["false", "true", "NULL"],
    "varchar": ["''", "' '", "'a'", "'a '", "'A'", "'NULL'", "NULL"],
    "varbinary": ["X''", "X'00'", "NULL"],
    "decimal(15, 2)": ["0", "9999999999999.98", "9999999999999.99", "NULL"],
    "decimal(38, 0)": ["0", "-1", "9007199254740992", "9007199254740993", "NULL"],
    "double": ["0", "1e-300", "1.1", "1.4", "nan()", "infinity()", "-infinity()", "NULL"],
    "real": ["0", "1", "1.00001", "nan()", "NULL"],
    "timestamp(9)": ["'1970-01-01 00:00:00'", "'1970-01-01 00:00:00.000000001'", "NULL"],
    "date": ["'1970-01-01'", "'1969-12-31'", "NULL"],
    "timestamp(6)": [
        *("'2026-03-29 01:30:00.000001'", "'2026-03-29 01:30:00.000002'", "NULL"),
        *("'9999-12-31 23:59:59.999998'", "'9999-12-31 23:59:59.999999'"),
    ],
    "timestamp(6) with time zone": [
        *("'2026-10-25 00:30 UTC'", "'2026-10-25 01:30 +01:00'", "'2026-10-25 01:30 UTC'"),
        *("'2026-10-25 00:30:00.000001 UTC'", "NULL"),
        *("'1970-01-01 00:00:00 UTC'", "'1970-01-01 00:16:40.000001 UTC'"),
    ],
    "array(bigint)": ["ARRAY[]", "ARRAY[NULL]", "ARRAY[0]", "ARRAY[1, 2]", "ARRAY[2, 1]", "NULL"],
    "array(array(double))": [
        *("ARRAY[ARRAY[1], ARRAY[2]]", "ARRAY[ARRAY[1, 2]]", "ARRAY[ARRAY[2, 1]]"),
        *("ARRAY[ARRAY[]]", "ARRAY[NULL]"),
    ],
    "map(varchar, double)": [
        *("MAP(ARRAY['a', 'b'], ARRAY[1, 2])", "MAP(ARRAY['a', 'b'], ARRAY[2, 1])"),
        *("MAP(ARRAY['a'], ARRAY[NULL])", "MAP()", "NULL"),
    ],
    'row("a b" varchar, c varchar)': ["ROW('ab', '')", "ROW('a', 'b')", "ROW(NULL, NULL)", "NULL"],
    "json": ["JSON 'null'", "JSON '1'", "JSON '\"1\"'", "NULL"],
}


def test_every_value_of_every_type_differs_from_every_other(trino):
    """A row is one pair of lookalikes, in its type's column. Each side has one of the two."""
    pairs = [
        (kind, a, b)
        for kind, values in enumerate(LOOKALIKES.values())
        for a, b in combinations(range(1, len(values) + 1), 2)
    ]
    choices = [
        ", ".join(f"CAST({value} AS {kind})" for value in values)
        for kind, values in LOOKALIKES.items()
    ]

    def side(half):
        cells = (f"IF(kind = {at}, ARRAY[{values}][{half}])" for at, values in enumerate(choices))
        return f"SELECT kind, a, b, {', '.join(cells)} FROM UNNEST(ARRAY{pairs}) AS t (kind, a, b)"

    found = prove.compare(trino, side("a"), side("b"))

    assert (found.before_rows, found.matched_rows) == (len(pairs), 0)


@pytest.mark.parametrize(
    ("before", "after", "matched_rows"),
    [
        ("(1, 10), (2, 20)", "(1, 10), (2, 21)", 1),
        ("(1, 10), (2, 20)", "(1, 20), (2, 10)", 0),
        ("(1, 10), (1, 10), (2, 20)", "(1, 10), (2, 20), (2, 20)", 2),
        ("(1, 10), (3, 30), (3, 30)", "(1, 10), (4, 40), (4, 40)", 1),
        ("(1, 10)", "(1, 10), (1, 10)", 1),
        ("(1e0, 5e0), (2e0, 6e0)", "(1e0, 6e0), (2e0, 5e0)", 0),
        ("1e0, 2e0, 3e0, 4e0", "1e0, 3e0, 4e0, 5e0", 3),
        ("1e0", "1.000000002e0", 0),
        ("(1, 0, ROW(1), ARRAY[1])", "(2, 0, ROW(2), ARRAY[2])", 0),
    ],
    ids=[
        *("one changed value", "swapped values", "swapped duplicates", "a changed pair"),
        *("an extra copy", "swapped floats", "one changed float", "just past the tolerance"),
        "one value in every column",
    ],
)
def test_a_planted_difference_is_caught(trino, before, after, matched_rows):
    found = prove.compare(trino, f"VALUES {before}", f"VALUES {after} -- end")

    assert (found.same, found.matched_rows) == (False, matched_rows)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(1, 10), (2, NULL), (1, 10)", "(2, NULL), (1, 10), (1, 10)"),
        ("REAL '1'", "REAL '1.0000001'"),
        ("(1e0, 5e0), (1.0000000001e0, 3e0)", "(1.0000000001e0, 5e0), (1e0, 3e0)"),
        (
            "MAP(ARRAY['a', 'b'], ARRAY[ARRAY[0.1e0 + 0.2e0], ARRAY[2e0, NULL]])",
            "MAP(ARRAY['b', 'a'], ARRAY[ARRAY[2e0, NULL], ARRAY[0.3e0]])",
        ),
    ],
    ids=["another order", "a real's last bit", "near ties", "maps and arrays"],
)
def test_a_true_rewrite_is_the_same(trino, before, after):
    assert prove.compare(trino, f"VALUES {before}", f"VALUES {after}").same


def test_float_sums_in_another_order_are_the_same_only_within_the_tolerance(trino):
    sums = """SELECT reduce({}, 0e0, (s, k) -> s + 1e0 / (k + n), s -> s)
        FROM UNNEST(sequence(1, 500)) t(n)"""
    up, down = sums.format("sequence(1, 99)"), sums.format("sequence(99, 1)")

    assert prove.compare(trino, up, down).same
    assert not prove.compare(trino, up, down, Tolerance(relative=0)).same


def test_zeros_and_nans_need_no_tolerance(trino):
    found = prove.compare(
        trino, "VALUES (0e0, nan(), REAL '0')", "VALUES (-0e0, -nan(), REAL '-0')"
    )

    assert found.is_identical


def test_a_sum_that_cancels_needs_an_absolute_tolerance(trino):
    sides = "VALUES 0.1e0 + 0.2e0 - 0.3e0", "VALUES 0e0"

    assert not prove.compare(trino, *sides).same
    assert prove.compare(trino, *sides, Tolerance(absolute=1e-12)).same


def test_a_difference_is_found_behind_batches_of_close_floats(trino, monkeypatch):
    monkeypatch.setattr(rows, "FIRST_BATCH_VALUES", 100)
    monkeypatch.setattr(rows, "BATCH_VALUES", 2_000)
    numbers = "SELECT n, {} AS x FROM UNNEST(sequence(1, 1000)) t(n)"

    found = prove.compare(
        trino, numbers.format("n * 1e0"), numbers.format("IF(n = 7, 8, n + 1e-12)")
    )

    assert [(row.side, row.values) for row in found.sample] == [
        ("before", ["7", "7.0"]),
        ("after", ["7", "8.0"]),
    ]


def test_when_too_many_rows_differ_to_count_the_matches_are_unknown(trino, monkeypatch):
    monkeypatch.setattr(rows, "FIRST_BATCH_VALUES", 100)
    numbers = "SELECT n + {} AS n FROM UNNEST(sequence(1, 1000)) t(n)"

    found = prove.compare(trino, numbers.format(0), numbers.format(5000))

    assert (found.same, found.matched_rows, len(found.sample)) == (False, None, 10)


@pytest.mark.accept
def test_the_widest_result_is_compared_to_its_last_column(trino):
    kinds = ("n", "n * 1e0", "CAST(n AS varchar)", "date_add('day', n, TIMESTAMP '2026-01-01')")
    cells = [kinds[at % len(kinds)] for at in range(rows.MAX_COLUMNS - 1)]
    wide = f"SELECT {', '.join(cells)}, {{}} AS last FROM UNNEST(ARRAY[1, 2]) t(n)"

    assert prove.compare(trino, wide.format("n"), wide.format("1")).matched_rows == 1


def test_two_empty_results_prove_nothing(trino):
    nothing = "SELECT 1 AS n WHERE false"

    assert not prove.compare(trino, nothing, nothing).same


def test_a_changed_type_is_not_coerced_away(trino):
    with pytest.raises(LakebillError, match=r"n integer before, and n decimal\(2, ?1\) after"):
        prove.compare(trino, "SELECT 1 AS n", "SELECT 1.0 AS n")

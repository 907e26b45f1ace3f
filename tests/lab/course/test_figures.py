import pytest

from lakebill.errors import LakebillError
from lakebill.lab.course.figures import Figure, rewrite, stale

TEXT = "It reads **43.1 MiB**<!--tile-->, which is **far** more than **?**<!--week-->."


@pytest.mark.parametrize(
    ("measured", "tolerance", "printed", "agrees"),
    [
        ("43.1 MiB", 0.05, "44.0 MiB", True),
        ("43.1 MiB", 0.05, "46.0 MiB", False),
        ("43.1 MiB", 0.05, "43.1 KiB", False),
        ("0.2 MiB", 0.05, "0.1 MiB", True),  # rounding
        ("3", 0.05, "4", False),
        ("1,020", 0.05, "998", True),
        ("1,020", 0, "1,021", False),
        ("7 of 135", 0.05, "7 of 28", False),
        ("yes", 0.05, "no", False),
    ],
)
def test_a_figure_agrees_within_its_tolerance(measured, tolerance, printed, agrees):
    assert Figure(measured, tolerance).agrees_with(printed) is agrees


def test_stale_figures_are_named_until_they_are_rewritten():
    measured = {"tile": Figure("43.2 MiB", 0.05), "week": Figure("2.6 MiB", 0.05)}

    assert stale(TEXT, measured) == ["week reads ?, and measures 2.6 MiB"]
    rewritten = rewrite(TEXT, measured)
    assert rewritten == TEXT.replace("43.1", "43.2").replace("?", "2.6 MiB")
    assert stale(rewritten, measured) == []


def test_a_figure_that_the_run_did_not_give_is_an_error():
    with pytest.raises(LakebillError, match="'week'"):
        stale(TEXT, {"tile": Figure("43.1 MiB", 0.05)})

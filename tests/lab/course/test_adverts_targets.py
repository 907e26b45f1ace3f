"""What the chapters on the adverts' events must reach, at the default size."""

import pytest

from lakebill.lab.course.chapter import find_chapter
from lakebill.lab.course.workbook import Workbook
from tests.lab.course.taking import failing, lakebill

pytestmark = pytest.mark.accept


def solved_figure(number, name, work_dir):
    """From a passing check of our solution, which has reconciled the fact with its source."""
    chapter = find_chapter(number)
    assert lakebill("start", number).exit_code == 0
    assert lakebill("solve", number).exit_code == 0
    assert failing(chapter) == {}
    return Workbook(chapter, work_dir).progress().figures[name].text


def test_the_hybrid_reads_a_fifteenth_of_the_merge_and_loses_no_event(default_lab):
    fall = solved_figure(8, "fall", default_lab)

    print(f"The daily run falls {fall}.")
    assert float(fall.removesuffix("x")) > 15


def test_ending_the_full_refresh_takes_three_fifths_off_the_bill(default_lab):
    fall = solved_figure(11, "fall", default_lab)

    print(f"The bill falls {fall}.")
    assert float(fall.removesuffix("%")) > 60

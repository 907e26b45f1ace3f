"""What the simulated week and the drill must reach, at the default size."""

import json
from decimal import Decimal
from itertools import count

import pytest

from lakebill.lab.course.chapter import find_chapter
from lakebill.lab.week.drill import EDITS, Hand
from tests.lab.course.taking import failing, lakebill

pytestmark = [pytest.mark.accept, pytest.mark.usefixtures("default_lab")]


def solved_bills(number):
    assert lakebill("solve", number).exit_code == 0
    verdict = json.loads(lakebill("check", number, "--json").stdout)
    assert verdict["passed"], verdict["conditions"]
    return {bill["scenario"]: Decimal(bill["total"]) for bill in verdict["bills"]}


def test_the_week_ends_at_a_fifth_of_its_first_bill_or_less():
    assert lakebill("start", 16).exit_code == 0

    bills = solved_bills(16)

    print(f"The week ends at {bills['after'] / bills['before']:.1%} of its first bill.")
    assert bills["after"] <= bills["before"] / 5


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit.path)
def test_each_edit_of_the_drill_keeps_the_answers_and_can_be_solved(edit):
    seed = next(seed for seed in count() if Hand.draw(seed).edit == edit)
    assert lakebill("start", 17, "--seed", seed).exit_code == 0

    assert list(failing(find_chapter(17))) == ["the bill falls by 40%"]
    bills = solved_bills(17)

    print(f"Seed {seed} goes from {bills['before']:.2f} to {bills['after']:.2f}.")
    assert Decimal("0.4") <= bills["after"] / bills["before"] <= Decimal("0.6")

import tomllib
from decimal import Decimal
from itertools import pairwise

import pytest

from lakebill.lab.course.chapter import find_chapter
from lakebill.lab.week.drill import EDITS, POPULAR, TIMERS, Hand
from tests.lab.runner import ROOT
from tests.lab.week.estates import CHAPTER, lean_estate


def unit_cost(scanned_bytes):
    """At 50 times the lab, with a minimum of 10 MB."""
    return Decimal(max(scanned_bytes * 50, 10**7))


def cost(estate):
    return sum(unit_cost(one.scanned_bytes) * len(runs) for one, runs in estate.runs())


# A day's sales in the smallest lab, the default and the largest.
@pytest.mark.parametrize("bytes_a_day", [14_000, 330_000, 14_000_000])
def test_two_timers_double_the_bill_and_undoing_them_cuts_enough(bytes_a_day):
    usual = lean_estate(bytes_a_day)
    for number, timers in enumerate(pairwise([*TIMERS, TIMERS[0]])):
        hand = Hand(EDITS[0], list(timers), POPULAR[number % len(POPULAR)])
        solved = usual.model_copy(update={"tiles": hand.viewed(usual.tiles)})

        doubled = cost(hand.doubled(usual, solved, unit_cost))

        assert 2 <= doubled / cost(usual) < 2.6, hand
        assert cost(solved) / doubled <= 0.6, hand


def test_a_seed_always_draws_the_same_hand_and_others_draw_every_fault():
    hands = [Hand.draw(seed) for seed in range(40)]

    assert hands == [Hand.draw(seed) for seed in range(40)]
    assert {hand.edit for hand in hands} == set(EDITS)
    assert {timer for hand in hands for timer in hand.timers} == set(TIMERS)


def test_every_edit_has_its_place_in_the_lean_files(monkeypatch):
    monkeypatch.chdir(ROOT)
    files = {str(path): text.decode() for path, text in find_chapter(17).starter().items()}

    assert [files[edit.path].count(edit.old) for edit in EDITS] == [1] * len(EDITS)


@pytest.mark.parametrize("timer", TIMERS, ids=lambda timer: timer.name)
def test_a_timer_is_written_as_it_is_simulated(timer):
    written = timer.set_in((CHAPTER / "solution/schedule.toml").read_text(), "5m")

    assert tomllib.loads(written) == timer.set_on(lean_estate(), "5m").schedule.model_dump()

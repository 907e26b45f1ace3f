"""Deal the seed's faults into the attendee's files, and simulate the week that they make."""

from functools import cache, partial

from lakebill.lab.course import Desk
from lakebill.lab.week import measuring
from lakebill.lab.week.books import Books, assumed_scale, unit_cost
from lakebill.lab.week.drill import Hand
from lakebill.lab.week.estate import Estate


def main(desk: Desk) -> None:
    usual, hand = measuring.kept(desk.starter), Hand.draw(desk.seed)

    def set_timers(intervals: list[str]) -> None:
        text = desk.starter.text("schedule.toml")
        for timer, interval in zip(hand.timers, intervals, strict=True):
            text = timer.set_in(text, interval)
        (desk.attempt.folder / "schedule.toml").write_text(text)

    edit = hand.edit
    edited_text = desk.starter.text(edit.path).replace(edit.old, edit.new)
    (desk.attempt.folder / edit.path).write_text(edited_text)
    # At their slowest for now: what a timer runs must be measured before its pace can be chosen.
    set_timers([timer.faster(usual)[0] for timer in hand.timers])
    edited = measuring.measure(desk.attempt, hand.viewed(usual.tiles))

    doubled = hand.doubled(usual, edited, cache(partial(unit_cost, desk.lab)))
    set_timers([timer.interval(doubled) for timer in hand.timers])
    measuring.keep(desk.attempt, doubled)
    open_books(desk, doubled)


def open_books(desk: Desk, doubled: Estate) -> Books:
    books, scale = Books(desk.attempt), assumed_scale(desk.lab)
    books.add("usual", measuring.kept(desk.starter).arrivals(scale))
    books.add("before", doubled.arrivals(scale))
    return books

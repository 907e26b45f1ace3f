"""Each team's bytes for a slot-hour, against the ratio at which the two ways cost the same."""

from lakebill.lab import show
from lakebill.lab.course import Desk
from lakebill.lab.week.books import ON_DEMAND, RESERVATION
from lakebill.pricing.sizing_report import print_sizings
from lakebill.terminal import say
from lakebill.units import format_count, format_money

from .teams import SLOTS_WANTED, open_books


def main(desk: Desk) -> None:
    show.meters("query", {team: desk.starter.spent(team).totals for team in SLOTS_WANTED})
    say()

    books = open_books(desk)
    plans = [books.plan(ON_DEMAND), books.plan(RESERVATION)]
    sizings = {team: books.size(team, plans) for team in SLOTS_WANTED}
    print_sizings(sizings)

    for team, sizing in sizings.items():
        [even] = sizing.break_evens
        desk.figure(f"{team}.slot_hours", format_count(float(even.slot_hours)))
        desk.figure(f"{team}.reserved", format_money(even.reservation.cost))
        desk.figure(f"{team}.break_even", f"{even.tib_per_slot_hour:.4f}")

from lakebill.lab.course import Desk
from lakebill.lab.week import measuring
from lakebill.lab.week.books import Books, assumed_scale


def main(desk: Desk) -> None:
    first = measuring.kept(desk.starter)
    Books(desk.attempt).add("before", first.arrivals(assumed_scale(desk.lab)))

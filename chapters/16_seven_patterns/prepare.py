from lakebill.lab.course import Desk
from lakebill.lab.week import measuring


def main(desk: Desk) -> None:
    measuring.load_sources(desk)
    measuring.keep(desk.starter, measuring.measure(desk.starter, measuring.assumed_tiles(desk)))

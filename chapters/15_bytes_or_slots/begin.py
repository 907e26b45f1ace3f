from lakebill.lab.course import Desk

from .teams import open_books


def main(desk: Desk) -> None:
    open_books(desk)

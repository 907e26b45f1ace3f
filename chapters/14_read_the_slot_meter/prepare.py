from lakebill.lab import pipeline
from lakebill.lab.course import Desk


def main(desk: Desk) -> None:
    pipeline.load(desk.lab)

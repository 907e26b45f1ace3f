"""Audit the schema's folder, run one night, and audit it again."""

from lakebill.lab import show
from lakebill.lab.course import Desk
from lakebill.terminal import say
from lakebill.units import format_bytes

from .prepare import run_a_night


def main(desk: Desk) -> None:
    night, left = run_a_night(desk, desk.starter)
    show.meters("run", {night.name: night.totals})
    say(f"\nLeft with no owner (measured): {left.objects} objects, {format_bytes(left.bytes)}.")
    desk.figure("left", str(left.objects), tolerance=0.5)  # catalogs differ

"""One new day arrives. Look for the models and tests that read all the others again."""

from lakebill import meter
from lakebill.lab import show
from lakebill.lab.course import Desk
from lakebill.units import format_bytes

from .prepare import bytes_by_part


def main(desk: Desk) -> None:
    meter.await_requests(desk.lab.settings)
    build = desk.starter.spent("daily build")  # measured when the chapter was prepared
    nodes = {f"{node.kind} {node.name}": node for node in build.nodes()}
    show.meters("dbt node", nodes, total=True)

    desk.figure("build", format_bytes(build.scanned_bytes))
    for part, scanned_bytes in bytes_by_part(build).items():
        desk.figure(f"{part}_before", format_bytes(scanned_bytes))

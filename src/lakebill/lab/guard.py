"""What the gate measures in the lab: the optimised project's daily run, tiles and full build."""

from dataclasses import asdict

from lakebill import meter
from lakebill.dbt.project import Project
from lakebill.gate import Measurement
from lakebill.gate.readings import Readings
from lakebill.gate.selectors import Selectors
from lakebill.lab import pipeline, tiles
from lakebill.lab.bench import Lab
from lakebill.lab.states import OPTIMISED


def conditions(lab: Lab) -> dict[str, str]:
    [(trino_version,)] = lab.rows("SELECT version()")
    size = {name: str(value) for name, value in asdict(lab.notebook.retailer).items()}
    return {"trino": trino_version, **size}


def measure(lab: Lab, selectors: Selectors) -> Measurement:
    """The whole day always runs. Selectors choose what is judged."""
    folder, tile_names = lab.dbt(OPTIMISED).folder, OPTIMISED.sql_names("tiles")
    listing = Project(lab.settings, folder, OPTIMISED.schema, work_dir=folder / "selectors")
    selected = selectors.items(listing, tile_names, {})
    readings = Readings(lab.settings, folder / "target/manifest.json", OPTIMISED.schema)

    pipeline.run_day(lab, OPTIMISED)
    for phase in ("build", "checks", "publish"):
        readings.add(lab.run_id(f"optimised/daily/{phase}"))
    for tile in tile_names:
        tiles.view(lab, OPTIMISED, tile)
        readings.add(lab.run_id(f"optimised/tile/{tile}"))

    pipeline.disturb(lab, OPTIMISED.schema)
    pipeline.run_dbt(lab, OPTIMISED, "gate/full", "run", "--full-refresh")
    readings.add(lab.run_id("gate/full"), full=True)

    # The lab's catalog has its caches off.
    no_requests = None if meter.await_requests(lab.settings) else "Trino's traces did not arrive"
    return readings.measurement(conditions(lab), tile_names, selected, no_requests=no_requests)

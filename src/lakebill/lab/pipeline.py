"""The retailer's pipeline: its history built once, then its daily and weekly runs, metered."""

import csv
import io
from collections.abc import Mapping

import pyarrow as pa

from lakebill import meter
from lakebill.lab import eve, raw
from lakebill.lab.bench import Lab
from lakebill.lab.claims import claim
from lakebill.lab.retailer import RUN_DAY
from lakebill.lab.states import State
from lakebill.terminal import progress

DAILY_PHASES = ("ingest", "build", "checks", "publish")


def load(lab: Lab) -> None:
    if not lab.notebook.history_loaded:
        lab.save()  # from here on, the lake belongs to these settings
        progress(f"Generating and loading {lab.notebook.retailer.days} days of deliveries")
        lab.raw.load_history(lab.notebook.retailer)
        lab.notebook.history_loaded = True
        lab.save()


def build(lab: Lab, state: State) -> None:
    """Build a state's tables up to the eve of the run, unless they are built."""
    load(lab)
    if state.schema not in lab.notebook.built:
        progress(f"Building the {state.name} project's history with dbt")
        rewind(lab, raw.SCHEMA)
        lab.dbt(state).run("build", "--full-refresh", "--exclude-resource-type", "test")
        eve.mark(lab.catalog, state.schema)
        lab.notebook.built.add(state.schema)
        lab.save()


def reach_run_day(lab: Lab, state: State) -> None:
    """Have a state's tables as the daily run leaves them, running it only if they are not."""
    if state.schema not in lab.notebook.at_run_day:
        run_day(lab, state)
    elif raw.SCHEMA not in lab.notebook.at_run_day:
        rewind(lab, raw.SCHEMA)
        lab.raw.ingest({})
        lab.notebook.at_run_day.add(raw.SCHEMA)
        lab.save()


def run_day(lab: Lab, state: State) -> None:
    """Go back to the eve and run the whole day, as the runs STATE/daily/PHASE."""
    name = f"{state.name}/daily"
    failed_tests = ingest_and_build(lab, state, name, also={})
    claim(not failed_tests, f"no test fails (these did: {', '.join(failed_tests)})")

    with lab.recording(f"{name}/checks", schema=state.schema, tags=["job=checks"]) as trino:
        for check in state.sql_names("checks"):
            claim(not trino.run(state.sql(f"checks/{check}")).rows, f"the check {check} passes")

    _publish(lab, state, f"{name}/publish")
    lab.notebook.at_run_day |= {raw.SCHEMA, state.schema}
    lab.save()


def ingest_and_build(lab: Lab, state: State, name: str, also: Mapping[str, pa.Table]) -> list[str]:
    """From the eve, load the day's deliveries and `also`, and build. Returns the failed tests."""
    build(lab, state)
    progress(f"Running {RUN_DAY} on the {state.name} project")
    rewind(lab, raw.SCHEMA, state.schema)
    with meter.record(lab.settings, f"{name}/ingest", expect_queries=False):
        lab.raw.ingest(also)
    return run_dbt(lab, state, f"{name}/build", "build", "--exclude-resource-type", "seed")


def test_all_history(lab: Lab, state: State, name: str, *selection: str) -> list[str]:
    return run_dbt(lab, state, name, "test", *selection, test_all_history=True)


def run_dbt(lab: Lab, state: State, name: str, *arguments: str, **variables: object) -> list[str]:
    """Meter a dbt command as the run `name`. Returns the failed tests."""
    project = lab.dbt(state)
    with meter.record(lab.settings, name) as run:
        return project.run(*arguments, tag=run.tag, variables=variables)


def rewind(lab: Lab, *schemas: str) -> None:
    disturb(lab, *schemas)
    for schema in schemas:
        eve.rewind(lab.catalog, schema)


def disturb(lab: Lab, *schemas: str) -> None:
    """Note that these tables are about to change, so that a later step puts them back."""
    lab.notebook.at_run_day -= set(schemas)
    lab.save()


def _publish(lab: Lab, state: State, name: str) -> None:
    with lab.recording(name, schema=state.schema, tags=["job=publish"]) as trino:
        report = trino.run(state.sql("publish"))
        text = io.StringIO()
        csv.writer(text).writerows([[column for column, _ in report.columns], *report.rows])
        lab.bucket.put(f"exports/finance/{RUN_DAY}.csv", text.getvalue().encode())

"""A small part of the nightly run, and what it leaves in the bucket."""

from pathlib import Path
from tempfile import TemporaryDirectory

from lakebill import storage
from lakebill.lab.course import Desk, Project, Spent, retail

NIGHTLY = ("--select", "staging", "+fct_refund")


def main(desk: Desk) -> None:
    run_a_night(desk, desk.starter)


def run_a_night(desk: Desk, project: Project) -> tuple[Spent, storage.Amount]:
    """Returns the run, and what it added to the objects that nothing owns."""
    retail.on_the_eve(desk)
    deployed = desk.starter.into(project.schema)
    project.restore(lambda: deployed.build("build", *NIGHTLY, "--exclude-resource-type", "test"))
    retail.deliver(desk)

    before = unowned(desk, project.schema)
    night = project.dbt("run", *NIGHTLY, name="nightly run")
    after = unowned(desk, project.schema)
    return night, storage.Amount(after.objects - before.objects, after.bytes - before.bytes)


def unowned(desk: Desk, schema: str) -> storage.Amount:
    folder = f"{desk.lab.bucket_uri}/warehouse/{schema}"
    # Into a ledger of its own, or the lab's month would be priced on this one folder.
    with TemporaryDirectory() as ledger:
        settings = desk.lab.settings.model_copy(update={"prefix": folder, "ledger": Path(ledger)})
        classes = storage.audit(settings).classes
    return classes["ownerless"] + classes["orphan"]

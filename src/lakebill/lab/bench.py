"""The running lab that a step script is handed."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from lakebill import meter, stack
from lakebill.connections.catalog import open_catalog
from lakebill.connections.store import s3_bucket
from lakebill.connections.trino import Trino
from lakebill.errors import LakebillError
from lakebill.files import read_toml
from lakebill.lab.notebook import Notebook
from lakebill.lab.raw import Raw
from lakebill.lab.retailer import Retailer
from lakebill.lab.states import State, project_digest
from lakebill.ledger import Ledger
from lakebill.settings import CONNECTION_FILE, Settings, load_settings
from lakebill.terminal import progress

if TYPE_CHECKING:
    from lakebill.lab.dbt_project import DbtProject

NOTEBOOK_FILE = "notebook.json"


class Lab:
    def __init__(self, settings: Settings, notebook: Notebook) -> None:
        self.settings = settings
        self.notebook = notebook
        self.ledger = Ledger(settings.ledger_dir)
        self.catalog = open_catalog(settings)
        self.bucket_uri = str(settings.prefix).rstrip("/")
        self.bucket = s3_bucket(settings.catalog_properties, self.bucket_uri.removeprefix("s3://"))
        self.raw = Raw(self.catalog, f"{self.bucket_uri}/landing")
        self._projects: dict[State, DbtProject] = {}

    def dbt(self, state: State) -> "DbtProject":
        from lakebill.lab.dbt_project import DbtProject

        if state not in self._projects:
            # Hidden, since it is rewritten on every run: the rest of work/ is the attendee's.
            folder = self.settings.work_dir / ".states" / state.name
            state.lay_out(folder)
            self._projects[state] = DbtProject(self.settings, folder, state.schema)
        return self._projects[state]

    def trino(self, schema: str | None = None) -> Trino:
        """For the lab's own checks, which are no part of the retailer's bill."""
        return Trino(self.settings, schema=schema)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.trino().run(sql).rows

    @contextmanager
    def recording(
        self, name: str, *, schema: str, catalog: str | None = None, tags: Sequence[str] = ()
    ) -> Iterator[Trino]:
        """A session whose queries are the retailer's, metered as one named run."""
        with meter.record(self.settings, name) as run:
            yield Trino(
                self.settings, catalog=catalog, schema=schema, source="lab", tags=[run.tag, *tags]
            )

    def run_id(self, name: str) -> str:
        run_id = self.ledger.run_id(name)
        if run_id is None:
            raise LakebillError(f"The ledger has no run {name!r}. `lakebill lab` measures it.")
        return run_id

    def meters(self, name: str) -> meter.Totals:
        return meter.totals(self.ledger, self.run_id(name))

    def scanned_bytes(self, name: str) -> int:
        scanned_bytes = self.meters(name).scanned_bytes
        if scanned_bytes is None:
            raise LakebillError(f"Trino did not say what the run {name} read. Run the step again.")
        return scanned_bytes

    def save(self) -> None:
        self.notebook.write(self.settings.state_dir / NOTEBOOK_FILE)


@contextmanager
def open_lab() -> Iterator[Lab]:
    """The lab in the current folder, with its servers up, and held against a second run."""
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    no_proxy = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{no_proxy},127.0.0.1".lstrip(",")
    settings = load_settings()
    retailer = Retailer(settings.lab.seed, settings.lab.days, settings.lab.sales_lines_per_day)
    digest = project_digest()
    stack.up(settings, progress=progress)
    try:
        held = FileLock(settings.state_dir / "lab.lock").acquire(blocking=False)
    except Timeout:
        raise LakebillError(
            "Another step is running in this lab, and would spoil the meters. Wait for it to end."
        ) from None
    with held, stack.watching(settings):
        notebook = Notebook.read(settings.state_dir / NOTEBOOK_FILE, retailer, digest)
        yield Lab(_on_its_own_servers(settings), notebook)


def _on_its_own_servers(settings: Settings) -> Settings:
    """The steps write and sweep, so no setting may point them at someone's real estate."""
    own = read_toml(settings.state_dir / CONNECTION_FILE)
    unmerged = {"catalog_properties": own["catalog_properties"]}
    return load_settings(**own).model_copy(update=unmerged)

"""The lab in schemas, folders and a ledger of its own, with or without its own names."""

import re
import secrets
import warnings
from collections import Counter
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from zlib import crc32

from sqlglot import exp

from lakebill import advice, meter, pricing, storage
from lakebill.connections.catalog import open_catalog
from lakebill.connections.store import s3_bucket
from lakebill.connections.trino import Trino
from lakebill.lab import eve
from lakebill.lab.dbt_project import DbtProject
from lakebill.lab.raw import Raw
from lakebill.lab.retailer import RUN_DAY, SOURCES
from lakebill.lab.states import OPTIMISED, PRUNED, START
from lakebill.lab.tiles import DASHBOARDS
from lakebill.ledger import Ledger, Selection
from lakebill.patching import SqlTemplate, TextFile

ROOT = Path(__file__).parents[2]


def lab_names(retailer):
    """Every table and column: of the sources, the seeds, and the models of each state."""
    names = {*SOURCES}
    for source in SOURCES:
        names.update(retailer.delivery(source, RUN_DAY).column_names)
    for path, origin in (pair for state in (START, OPTIMISED) for pair in files_of(state).items()):
        if path.match("seeds/*.csv"):
            names.update([path.stem, *origin.read_text().splitlines()[0].split(",")])
        elif path.match("models/*/*.sql"):
            aliases = SqlTemplate(TextFile.read(origin)).tree.find_all(exp.Alias)
            names.update([path.stem, *(alias.alias for alias in aliases)])
    return names


def files_of(state):
    with chdir(ROOT):
        return {path: origin.resolve() for path, origin in state.files().items()}


class LabCopy:
    """It stands in for the retailer too, as the loader sees it."""

    def __init__(self, settings, retailer, folder, *, is_renamed):
        self.folder, self._retailer = folder, retailer
        self.history, self.sales_lines_per_day = retailer.history, retailer.sales_lines_per_day
        self.prefix = f"advised_{secrets.token_hex(3)}"
        self.raw = f"{self.prefix}_raw"
        hidden = lab_names(retailer) if is_renamed else ()
        self._names = {name: f"n{crc32(name.encode()):08x}" for name in hidden} | {"raw": self.raw}
        own = {"ledger": folder / "ledger", "cost_dir": ROOT / "cost", "dbt_manifests": None}
        self.settings = settings.model_copy(update=own | {"store_metrics_url": None})
        self.catalog, self.ledger = open_catalog(settings), Ledger(self.settings.ledger_dir)
        self._bucket_uri = str(settings.prefix).rstrip("/")
        self._bucket = s3_bucket(settings.catalog_properties, self._bucket_uri[len("s3://") :])
        self._raw_key = f"{self.prefix}/{self.raw}"
        self._audits = {}

    def renamed(self, text):
        return re.sub(r"\w+", lambda word: self._names.get(word[0], word[0]), text)

    def delivery(self, renamed_source, day):
        [source] = (source for source in SOURCES if self.renamed(source) == renamed_source)
        rows = self._retailer.delivery(source, day)
        return rows.rename_columns(list(map(self.renamed, rows.column_names)))

    def schema(self, state):
        return f"{self.prefix}_{state.schema}"

    def live(self):
        """Both projects' history, then the run's day on each, as `lakebill lab` has them."""
        location = {"location": f"{self._bucket_uri}/{self._raw_key}"}
        self.catalog.create_namespace(self.raw, location)
        tables = {source: self._load(source) for source in map(self.renamed, SOURCES)}
        projects = {state: self.project(state, lay_out=True) for state in (START, OPTIMISED)}
        for state, project in projects.items():
            project.run("build", "--full-refresh", "--exclude-resource-type", "test")
            eve.mark(self.catalog, self.schema(state))
        for source, table in tables.items():
            table.append(self.delivery(source, RUN_DAY))
        for state, project in projects.items():
            self.run_day(state, project, state.name)

        everything = {"test_all_history": True}
        with meter.record(self.settings, "optimised/weekly/test") as run:
            assert not projects[OPTIMISED].run("test", tag=run.tag, variables=everything)
        with meter.record(self.settings, "optimised/weekly/rebuild") as run:
            projects[OPTIMISED].run("run", "--full-refresh", tag=run.tag)
        tile = self.renamed(files_of(PRUNED)[Path("sql/tiles/uk_store_week.sql")].read_text())
        self._query(START, "pruned/tile/uk_store_week", [tile], "tile=uk_store_week")

        self._audit(OPTIMISED)
        self._leave_waste(tables[self.renamed("refunds")])
        self._audit(START)

    def project(self, state, *, lay_out=False):
        folder = self.folder / state.name
        for path, origin in files_of(state).items() if lay_out else ():
            (copy := folder / self.renamed(str(path))).parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(self.renamed(origin.read_text()))
        return DbtProject(self.settings, folder, self.schema(state))

    def run_day(self, state, project, name):
        with meter.record(self.settings, f"{name}/daily/build") as run:
            assert not project.run("build", "--exclude-resource-type", "seed", tag=run.tag)
        sql = {path: path.read_text() for path in sorted(project.folder.glob("sql/**/*.sql"))}
        checks = [text for path, text in sql.items() if path.parent.name == "checks"]
        self._query(state, f"{name}/daily/checks", checks, "job=checks")
        self._query(
            state, f"{name}/daily/publish", [sql[project.folder / "sql/publish.sql"]], "job=publish"
        )
        for tile, dashboard in DASHBOARDS.items():
            text = sql[project.folder / f"sql/tiles/{tile}.sql"]
            self._query(
                state, f"{name}/tile/{tile}", [text], f"tile={tile}", f"dashboard={dashboard}"
            )

    def month(self, state, name=None):
        """The lab's own assumptions, for the runs that were recorded under `name`."""
        month = pricing.load_assumptions(ROOT / "cost/assumptions.toml").month(state.name)
        runs = [
            replace(run, run_id=run.run_id.replace(state.name, name or state.name))
            for run in month.recurring
            if not run.run_id.endswith("/ingest")
        ]
        return replace(month, recurring=runs, audit_id=self._audits[state])

    def advise(self, state, name=None, **options):
        with chdir(self.folder / state.name):
            return advice.advise(self.settings, self.month(state, name), **options)

    def scanned_bytes(self, *runs):
        """By subject, such as `model fct_refund`."""
        totals = Counter()
        with chdir(self.folder / START.name):
            for run in runs:
                for shape in advice.Estate(self.settings, Selection(run=run)).shapes:
                    totals[shape.subject] += (shape.scanned_bytes or 0) * shape.queries
        return totals

    def drop(self):
        trino = Trino(self.settings)
        for (schema,) in trino.run(f"SHOW SCHEMAS LIKE '{self.prefix}%'").rows:
            trino.run(f"DROP SCHEMA {schema} CASCADE")
        for listed in self._bucket.list(self.prefix):
            self._bucket.delete([entry["path"] for entry in listed])

    def _load(self, source):
        shape = self.delivery(source, RUN_DAY).schema
        with self.catalog.create_table_transaction((self.raw, source), shape) as creating:
            creating.update_spec().add_identity(self.renamed("loaded_date")).commit()
        with warnings.catch_warnings(action="ignore"):  # that the table had no rows to clear
            return Raw(self.catalog, "", self.raw).load_source(self, source)

    def _query(self, state, name, statements, *tags):
        with meter.record(self.settings, name) as run:
            schema = self.schema(state)
            trino = Trino(self.settings, schema=schema, source="lab", tags=[run.tag, *tags])
            for statement in statements:
                trino.run(statement)

    def _leave_waste(self, table):
        """A copy dropped without its files, a backfill rolled back, and a load that died."""
        rows, good = table.scan().to_arrow(), table.current_snapshot().snapshot_id
        self.catalog.create_table((self.raw, "sandbox"), rows.schema).append(rows)
        self.catalog.drop_table((self.raw, "sandbox"))
        table.append(rows)
        table.manage_snapshots().set_current_snapshot(good).commit()
        key = table.location().removeprefix(f"{self._bucket_uri}/")
        self._bucket.put(f"{key}/data/crashed.parquet", secrets.token_bytes(1_000_000))

    def _audit(self, state):
        prefix = {"prefix": f"{self._bucket_uri}/{self._raw_key}"}
        self._audits[state] = storage.audit(self.settings.model_copy(update=prefix)).id


@contextmanager
def lab_copy(settings, retailer, folder, *, is_renamed):
    copy = LabCopy(settings, retailer, folder, is_renamed=is_renamed)
    try:
        copy.live()
        yield copy
    finally:
        copy.drop()

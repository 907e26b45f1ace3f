"""The raw layer: deliveries land as files, and a loader appends them to Iceberg tables."""

from collections.abc import Mapping
from datetime import date, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog import Catalog
from pyiceberg.table import Table

from lakebill.lab import eve
from lakebill.lab.retailer import RUN_DAY, SOURCES, Retailer

SCHEMA = "raw"
LANDING_KEPT_DAYS = 14
SALES_LINES_PER_COMMIT = 600_000  # bounds the loader's memory at any volume


class Raw:
    def __init__(self, catalog: Catalog, landing_prefix: str, schema: str = SCHEMA) -> None:
        self._catalog = catalog
        self._landing_prefix = landing_prefix
        self._schema = schema

    def table(self, source: str) -> Table:
        return self._catalog.load_table((self._schema, source))

    def load_history(self, retailer: Retailer) -> None:
        """Load every day up to the eve of the run, and land the run's own files."""
        self._catalog.create_namespace_if_not_exists(self._schema)
        for source in SOURCES:
            table = self.load_source(retailer, source)
            for day in (RUN_DAY - timedelta(days=back) for back in range(LANDING_KEPT_DAYS)):
                with table.io.new_output(self._landed(source, day)).create(overwrite=True) as file:
                    pq.write_table(retailer.delivery(source, day), file, compression="zstd")
        eve.mark(self._catalog, self._schema)

    def load_source(self, retailer: Retailer, source: str) -> Table:
        days_per_commit = max(1, SALES_LINES_PER_COMMIT // retailer.sales_lines_per_day)
        history = retailer.history
        table = self._empty_table(source, retailer.delivery(source, RUN_DAY).schema)
        for first in range(0, len(history), days_per_commit):
            days = history[first : first + days_per_commit]
            table.append(pa.concat_tables(retailer.delivery(source, day) for day in days))
        return table

    def ingest(self, also: Mapping[str, pa.Table]) -> None:
        """Append the run day's landed files, with any rows that `also` came that day."""
        for source in SOURCES:
            table = self.table(source)
            with table.io.new_input(self._landed(source, RUN_DAY)).open() as file:
                landed = pq.read_table(file)
            table.append(pa.concat_tables([landed, also[source]]) if source in also else landed)

    def _empty_table(self, source: str, schema: pa.Schema) -> Table:
        if self._catalog.table_exists((self._schema, source)):
            table = self.table(source)
            table.delete()  # an earlier load was interrupted
            return table
        with self._catalog.create_table_transaction((self._schema, source), schema) as creating:
            creating.update_spec().add_identity("loaded_date").commit()
        return self.table(source)

    def _landed(self, source: str, day: date) -> str:
        return f"{self._landing_prefix}/{source}/{day}.parquet"

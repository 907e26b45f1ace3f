"""Building a dbt project in a schema of its own, which is dropped afterwards."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lakebill.connections.trino import Trino, quote_table
from lakebill.dbt.manifest import Node
from lakebill.dbt.placement import forget_placement
from lakebill.dbt.project import Project
from lakebill.errors import LakebillError
from lakebill.settings import Settings


class ScratchProject(Project):
    """It refuses a project that would build anything outside the schemas named after its own."""

    def __init__(
        self, settings: Settings, folder: Path, purpose: str, work_dir: Path, target: str
    ) -> None:
        schema = f"lakebill_{purpose}_{secrets.token_hex(4)}"
        super().__init__(settings, folder, schema, work_dir=work_dir, target=target)
        self.catalogs: set[str] = set()

    def parse(self, variables: Mapping[str, Any] | None = None) -> dict[str, Node]:
        nodes = super().parse(variables)
        for node in nodes.values():
            if node.table_name and not node.node_id.startswith("source."):
                catalog, schema, _ = node.table_name.split(".", 2)
                if self.schema not in schema:
                    raise LakebillError(
                        f"{node.node_id} would be built in {catalog}.{schema}, and not in the "
                        "scratch schema, so nothing was run. Have generate_schema_name keep "
                        "target.schema in its result, and give a snapshot no target_schema."
                    )
                self.catalogs.add(catalog)
        for parsed in self.parsed(variables).nodes.values():
            forget_placement(parsed)
        return nodes


@contextmanager
def scratch_project(
    settings: Settings, folder: Path, purpose: str, *, target: str = "ci"
) -> Iterator[ScratchProject]:
    """Nothing is written to the project's folder."""
    trino = Trino(settings)
    with TemporaryDirectory(prefix="lakebill-dbt-") as work_dir:
        project = ScratchProject(settings, folder, purpose, Path(work_dir), target)
        try:
            yield project
        finally:
            for catalog in project.catalogs:
                for (schema,) in trino.run(f"SHOW SCHEMAS FROM {quote_table(catalog)}").rows:
                    if project.schema in schema:
                        trino.run(f"DROP SCHEMA {quote_table(catalog, schema)} CASCADE")

"""Building a dbt project in a schema of its own, which is dropped afterwards."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lakebill.connections.coordinator import Coordinator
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
        self.catalogs = {str(Coordinator(settings).catalog).lower()}

    def parse(self, variables: Mapping[str, Any] | None = None) -> dict[str, Node]:
        nodes = super().parse(variables)
        manifest = self.parsed(variables)
        for node in (*manifest.nodes.values(), *manifest.functions.values()):
            if node.relation_name or node.resource_type == "test":  # any test may store failures
                self._confine(node)
        return nodes

    def _confine(self, node: Any) -> None:
        if self.schema not in node.schema.lower():
            if node.resource_type != "test":
                raise LakebillError(
                    f"{node.unique_id} would be built in {node.database}.{node.schema}, and not in "
                    "the scratch schema, so nothing was run. Have generate_schema_name keep "
                    "target.schema in its result, and give a snapshot no target_schema."
                )
            node.schema = f"{self.schema}_{node.schema}"  # safe, since nothing refers to a test
            if node.relation_name:
                node.relation_name = quote_table(node.database, node.schema, node.alias)
        self.catalogs.add(node.database.lower())
        forget_placement(node)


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
            # A model may name a catalog that this Trino lacks.
            for catalog in project.catalogs & {name for (name,) in trino.run("SHOW CATALOGS").rows}:
                for (schema,) in trino.run(f"SHOW SCHEMAS FROM {quote_table(catalog)}").rows:
                    if project.schema in schema:
                        trino.run(f"DROP SCHEMA {quote_table(catalog, schema)} CASCADE")

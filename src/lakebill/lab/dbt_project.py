"""dbt as the lab runs it: a test that fails is a finding, and a model that fails is an error."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lakebill.dbt.profile import UNMETERED
from lakebill.dbt.project import Project
from lakebill.errors import LakebillError
from lakebill.settings import Settings


class DbtProject:
    def __init__(self, settings: Settings, folder: Path, schema: str) -> None:
        self.folder = folder
        self._project = Project(settings, folder, schema, work_dir=folder, target="prod")
        self._project.parse()

    def run(
        self, *arguments: str, tag: str = UNMETERED, variables: Mapping[str, Any] | None = None
    ) -> list[str]:
        """Run a dbt command, and return the tests that failed."""
        outcomes = self._project.run(*arguments, tag=tag, variables=variables)
        for outcome in outcomes:
            if outcome.status == "error":
                raise LakebillError(
                    f"dbt {arguments[0]} failed: {outcome.message}\n"
                    f"See {self.folder / 'logs/dbt.log'}."
                )
        return sorted(outcome.name for outcome in outcomes if outcome.status == "fail")

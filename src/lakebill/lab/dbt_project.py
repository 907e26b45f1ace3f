"""Running dbt on one project, in this process: starting and parsing would cost 5 s a command."""

import json
import logging
import os
from pathlib import Path
from urllib.parse import urlsplit

from dbt.artifacts.schemas.results import NodeStatus
from dbt.artifacts.schemas.run import RunExecutionResult
from dbt.cli.main import dbtRunner, dbtRunnerResult
from dbt.contracts.graph.manifest import Manifest

from lakebill.errors import LakebillError
from lakebill.settings import Settings

UNMETERED = "unmetered"
THREADS = 4

# Importing dbt gives the root logger a handler, which would print the Trino client's small talk.
logging.getLogger("trino").setLevel(logging.WARNING)


class DbtProject:
    def __init__(self, settings: Settings, folder: Path, schema: str) -> None:
        self.folder = folder
        _write_profile(folder, str(settings.trino_url), schema)
        manifest = self._invoke(dbtRunner(), "parse", tag=UNMETERED).result
        assert isinstance(manifest, Manifest)
        self._manifest = manifest

    def run(self, *arguments: str, tag: str = UNMETERED) -> list[str]:
        """Run a dbt command, and return the tests that failed. Any other failure is an error."""
        # A copy, since compiling writes to the manifest.
        runner = dbtRunner(self._manifest.deepcopy())
        results = self._invoke(runner, *arguments, "--no-write-json", tag=tag).result
        assert isinstance(results, RunExecutionResult)
        for result in results:
            if result.status == NodeStatus.Error:
                raise self._failure(arguments[0], result.message)
        return sorted(result.node.name for result in results if result.status == NodeStatus.Fail)

    def _invoke(self, runner: dbtRunner, *arguments: str, tag: str) -> dbtRunnerResult:
        os.environ["LAKEBILL_RUN"] = tag
        folders = ("--project-dir", str(self.folder), "--profiles-dir", str(self.folder))
        quiet = ("--log-level", "none", "--log-level-file", "info")
        outcome = runner.invoke([*arguments, *folders, *quiet])
        if isinstance(outcome.exception, KeyboardInterrupt):
            raise outcome.exception
        if outcome.exception:
            raise self._failure(arguments[0], outcome.exception)
        return outcome

    def _failure(self, command: str, cause: object) -> LakebillError:
        return LakebillError(
            f"dbt {command} failed: {' '.join(str(cause).split())}\n"
            f"See {self.folder / 'logs/dbt.log'}. `lakebill status` checks the servers."
        )


def _write_profile(folder: Path, trino_url: str, schema: str) -> None:
    url = urlsplit(trino_url)
    output = {
        "type": "trino",
        "method": "none",
        "host": url.hostname,
        "port": url.port,
        "user": url.username,
        "database": url.path.split("/")[1],
        "schema": schema,
        "threads": THREADS,
        "timezone": "UTC",
        "client_tags": [f"{{{{ env_var('LAKEBILL_RUN', '{UNMETERED}') }}}}"],
    }
    profile = {"retail": {"target": "prod", "outputs": {"prod": output}}}
    (folder / "profiles.yml").write_text(json.dumps(profile, indent=2))  # JSON is YAML

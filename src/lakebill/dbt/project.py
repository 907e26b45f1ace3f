"""Running dbt in this process: starting and parsing would cost 5 s a command."""

import json
import logging
import os
import pickle
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from lakebill.dbt.manifest import Node, read_manifest
from lakebill.dbt.profile import PROFILE, TAG_VARIABLE, UNMETERED, write_profile
from lakebill.errors import LakebillError
from lakebill.settings import Settings

try:
    from dbt.cli.main import dbtRunner
except ImportError as error:
    raise LakebillError("This needs dbt. Install it: pip install 'dbt-trino>=1.11'") from error

# Importing dbt gives the root logger a handler, which would print the Trino client's small talk.
logging.getLogger("trino").setLevel(logging.WARNING)
logging.raiseExceptions = False  # or on a full disk, each line of dbt's log prints a traceback

EVERY_NODE = "fqn:*"  # with no selector at all, dbt would take the default of selectors.yml

# Set for a CI job's own dbt commands, these would change what each run here builds.
_IGNORED_FLAGS = ("FULL_REFRESH", "EMPTY", "SAMPLE")


@dataclass(frozen=True)
class Outcome:
    node_id: str
    name: str
    status: str  # dbt's: success, partial success, pass, warn, fail, error or skipped
    message: str
    compiled_sql: str | None

    @property
    def has_failed(self) -> bool:
        """A microbatch model is a partial success when only some of its batches fail."""
        return self.status in ("error", "fail", "partial success")


class Project:
    """A dbt project on the settings' Trino. Its profile, logs and artifacts go to `work_dir`."""

    def __init__(
        self, settings: Settings, folder: Path, schema: str, *, work_dir: Path, target: str = "ci"
    ) -> None:
        self.folder, self.schema, self.work_dir = folder.absolute(), schema, work_dir.absolute()
        if not (folder / "dbt_project.yml").is_file():
            raise LakebillError(f"{self.folder} has no dbt_project.yml. Name the project's folder.")
        self.manifest_path = self.work_dir / "target/manifest.json"
        self._target = target
        self._parsed: dict[str, Any] = {}
        write_profile(settings, self.work_dir, schema, target)

    def parse(self, variables: Mapping[str, Any] | None = None) -> dict[str, Node]:
        """Read the project's files, which later commands with these variables then do not."""
        as_json = _as_json(variables)
        self._parsed[as_json] = self._invoke(None, "parse", "--vars", as_json, "--write-json")
        return read_manifest(self.manifest_path)

    def parsed(self, variables: Mapping[str, Any] | None = None) -> Any:
        """dbt's own manifest, from which later commands start. A change to it shows in them."""
        as_json = _as_json(variables)
        if as_json not in self._parsed:  # variables can change a node's configuration
            self.parse(variables)
        return self._parsed[as_json]

    def select(self, *arguments: str, variables: Mapping[str, Any] | None = None) -> set[str]:
        """The ids of the nodes that dbt's --select, --exclude and --selector choose."""
        listing = ("ls", *arguments, "--output", "json", "--output-keys", "unique_id")
        return {json.loads(line)["unique_id"] for line in self._command(variables, *listing)}

    def run(
        self, *arguments: str, tag: str = UNMETERED, variables: Mapping[str, Any] | None = None
    ) -> list[Outcome]:
        """`build`, `run`, `test` and the like, whose queries carry the client tag `tag`."""
        return [
            Outcome(
                result.node.unique_id,
                result.node.name,
                str(result.status),
                " ".join(str(result.message or "").split()),
                getattr(result.node, "compiled_code", None),
            )
            for result in self._command(variables, *arguments, tag=tag)
        ]

    def _command(
        self, variables: Mapping[str, Any] | None, *arguments: str, tag: str = UNMETERED
    ) -> Any:
        as_json = _as_json(variables)
        # Compiling writes to it. Its own deepcopy() fails on saved queries and disabled nodes.
        manifest = pickle.loads(pickle.dumps(self.parsed(variables)))
        manifest.build_flat_graph()
        return self._invoke(manifest, *arguments, "--vars", as_json, "--no-write-json", tag=tag)

    def _invoke(self, manifest: Any, command: str, *arguments: str, tag: str = UNMETERED) -> Any:
        os.environ[TAG_VARIABLE] = tag
        for prefix, flag in product(("DBT_", "DBT_ENGINE_"), _IGNORED_FLAGS):
            os.environ.pop(prefix + flag, None)
        options = {
            "--project-dir": self.folder,
            "--profiles-dir": self.work_dir,
            "--profile": PROFILE,
            "--target": self._target,
            "--target-path": self.manifest_path.parent,
            "--log-path": self.work_dir / "logs",
            "--log-level": "none",
            "--log-level-file": "info",
        }
        words = [str(word) for option in options.items() for word in option]
        offline = ("--no-send-anonymous-usage-stats", "--no-version-check")
        outcome = dbtRunner(manifest).invoke([command, *arguments, *words, *offline])
        if isinstance(outcome.exception, KeyboardInterrupt):
            raise outcome.exception
        if outcome.exception:
            cause = " ".join(str(outcome.exception).split())
            raise LakebillError(f"dbt {command} failed in {self.folder}: {cause}")
        return outcome.result


def selector_term(method: str, value: str) -> str:
    """A space, a comma or a bracket in a folder's name would be syntax, so it is a wildcard."""
    return method + ":" + re.sub(r"[^\w.-]", "?", value)


def _as_json(variables: Mapping[str, Any] | None) -> str:
    return json.dumps(dict(variables or {}), sort_keys=True, default=str)

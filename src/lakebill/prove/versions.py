"""One version of a dbt project, with some of its models turned to build in the scratch space."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from lakebill.connections.trino import quote_table
from lakebill.dbt.placement import forget_placement
from lakebill.dbt.project import Outcome, Project, selector_term
from lakebill.errors import LakebillError
from lakebill.prove.relay import Relay
from lakebill.prove.result import UnprovableError
from lakebill.prove.scratch import Scratch
from lakebill.prove.session import Name

# In the main thread, Ctrl-C reaches the running query.
_FLAGS = ("--single-threaded", "--cache-selected-only")
_STORED_AS_TABLES = ("view", "materialized_view", "ephemeral")
_BUILDING_OPTIONS = (
    *("materialized", "incremental_strategy", "incremental_predicates", "unique_key"),
    *("merge_update_columns", "merge_exclude_columns", "pre_hook", "post_hook", "sql_header"),
    *("column_types", "delimiter", "strategy", "updated_at", "check_cols", "hard_deletes"),
)


class Version:
    def __init__(
        self, side: str, project: Project, model: str, variables: Mapping[str, Any]
    ) -> None:
        self.side, self._project, self._variables = side, project, variables
        self._manifest = project.parsed(variables)
        self._nodes = self._manifest.nodes | self._manifest.functions
        named = [
            node
            for node in self._nodes.values()
            if node.resource_type == "model"
            and model in (node.name, node.search_name, node.unique_id)
        ]
        if len(named) != 1:
            choices = " or ".join(node.unique_id for node in named) or "one that `dbt ls` lists"
            raise LakebillError(f"{project.folder} has no one model {model!r}. Name {choices}.")
        self._model = named[0]
        self.real_name = self.name
        self.upstream_ids: list[str] = []  # of the models that are built before it

    @property
    def name(self) -> Name:
        return (self._model.database.lower(), self._model.schema.lower(), self._model.alias.lower())

    @property
    def is_incremental(self) -> bool:
        return bool(self._model.config.materialized == "incremental")

    @property
    def hooks(self) -> list[str]:
        config = self._model.config
        return [hook.sql for hook in (*config.pre_hook, *config.post_hook)]

    @property
    def table_properties(self) -> Mapping[str, str]:
        return self._model.config.get("properties") or {}

    def find_changes(self, other: "Version") -> None:
        """Note what is upstream and differs from the other version, or reads what does."""
        verdicts: dict[str, bool] = {}

        def is_changed(node_id: str) -> bool:
            if node_id not in verdicts and node_id in self._nodes:
                parents = [is_changed(parent) for parent in _parents(self._nodes[node_id])]
                verdicts[node_id] = any(parents) or self._source(node_id) != other._source(node_id)
            return verdicts.get(node_id, False)

        if _batching(self._model) != _batching(other._model):
            raise UnprovableError(
                "The versions differ in their microbatches, which a full refresh's query does not "
                "show. Build both, and prove a SELECT of each table."
            )
        is_changed(self._model.unique_id)
        for node_id, changed in verdicts.items():
            node = self._nodes[node_id]
            if changed and node.resource_type != "model":
                raise UnprovableError(f"{node_id} differs too, and a proof builds only models.")
            if changed and node is not self._model and not node.is_ephemeral:
                is_edited = self._source(node_id) != other._source(node_id)
                if is_edited and node.config.materialized == "incremental":
                    raise UnprovableError(
                        f"{node_id} differs too, and its incremental run would not be tried. "
                        "Prove that model first."
                    )
                self.upstream_ids.append(node_id)

    def move_to(self, scratch: Scratch) -> None:
        for node_id in [*self.upstream_ids, self._model.unique_id]:
            node = self._nodes[node_id]
            name = scratch.name(f"{self.side}_{node.search_name.replace('.', '_')}")
            node.database, node.schema, node.alias = name
            node.relation_name = quote_table(*name)
            node.config.grants, node.config.persist_docs = {}, {}
            forget_placement(node)
            # A view costs nothing to make. What it costs to read is what a change to it changes.
            materialized = node.config.materialized
            if materialized in _STORED_AS_TABLES and (
                node is self._model or materialized != "view"
            ):
                node.config.materialized = "table"
        for hook in [node for node in self._nodes.values() if node.resource_type == "operation"]:
            del self._manifest.nodes[hook.unique_id]

    def build_upstream(self, relay: Relay) -> None:
        if self.upstream_ids:
            self._dbt(relay, "run", self.upstream_ids)

    def first_build_sql(self, relay: Relay) -> str:
        """Its query while its table does not exist."""
        outcomes = self._dbt(relay, "compile", [self._model.unique_id])
        return next(str(o.compiled_sql) for o in outcomes if o.node_id == self._model.unique_id)

    def build(self, relay: Relay) -> None:
        self._dbt(relay, "run", [self._model.unique_id])

    def _dbt(self, relay: Relay, command: str, node_ids: Iterable[str]) -> list[Outcome]:
        chosen = [
            f"resource_type:model,{selector_term('fqn', '.'.join(node.fqn))},"
            + selector_term("file", Path(node.path).name)
            for node in map(self._nodes.get, node_ids)
        ]
        with relay.carrying():
            outcomes = self._project.run(
                command, "--select", *chosen, *_FLAGS, variables=self._variables
            )
        if not outcomes:
            raise LakebillError(f"dbt selected nothing by {' '.join(chosen)}. Rename that path.")
        for outcome in outcomes:
            if outcome.status != "success":
                raise LakebillError(
                    f"{self.side.upper()}: {outcome.name} failed. {outcome.message}"
                )
        return outcomes

    def _source(self, node_id: str) -> object:
        """All that decides what a node holds, apart from its parents' rows."""
        if not (node := self._nodes.get(node_id)):
            return None
        code = [node.raw_code or _seed_digest(node), *self._macros_of(node)]
        used = [pair for pair in self._project_variables if any(pair[0] in text for text in code)]
        parents = sorted(_parents(node))  # the same ref() can come to mean a newer version
        sources = [s.relation_name for s in map(self._manifest.sources.get, parents) if s]
        options = {key: node.config.get(key) for key in _BUILDING_OPTIONS}
        if any("config." in text for text in code):  # as in config.get("meta")
            options = node.config.to_dict()
        return code, used, parents, sources, options, _batching(node)

    def _macros_of(self, node: Any) -> list[str]:
        """dbt lists only those that parsing ran, which leaves out any under `if execute`."""
        macros, called = self._manifest.macros, set(re.findall(r"(\w+)\s*\(", node.raw_code))
        waiting = [*node.depends_on.macros, *(i for i, m in macros.items() if m.name in called)]
        found = {}
        while waiting:
            if (macro_id := waiting.pop()) not in found:
                found[macro_id] = macros[macro_id].macro_sql
                waiting += macros[macro_id].depends_on.macros
        return sorted(found.values())

    @cached_property
    def _project_variables(self) -> list[tuple[str, object]]:
        """Those in the project's files, whether for every package or for one."""
        general: dict[str, Any] = {}
        for path in (self._project.folder / name for name in ("dbt_project.yml", "vars.yml")):
            if path.exists():
                general |= (yaml.safe_load(path.read_bytes()) or {}).get("vars") or {}
        scopes = [general, *(scope for scope in general.values() if isinstance(scope, dict))]
        return [(str(name), value) for scope in scopes for name, value in scope.items()]


def _seed_digest(node: Any) -> str:
    """Of a seed over 1 MiB, dbt's own checksum is only the path."""
    if node.checksum.name != "path":
        return str(node.checksum.checksum)
    return hashlib.sha256(Path(node.root_path, node.original_file_path).read_bytes()).hexdigest()


def _batching(node: Any) -> object:
    """Which rows a microbatch model takes in a full refresh. Its query does not show them."""
    config = node.config
    if (config.materialized, config.get("incremental_strategy")) != ("incremental", "microbatch"):
        return None
    return config.event_time, config.batch_size, str(config.begin)[:10]  # its time may be now's


def _parents(node: Any) -> list[str]:
    return list(getattr(node.depends_on, "nodes", []))

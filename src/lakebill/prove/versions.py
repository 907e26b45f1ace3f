"""One version of a dbt project, with some of its models turned to build in the scratch space."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import yaml

from lakebill.connections.trino import quote_table
from lakebill.dbt.placement import forget_placement
from lakebill.dbt.project import Outcome, Project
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
    *("merge_update_columns", "merge_exclude_columns", "pre_hook", "post_hook"),
)


class Version:
    def __init__(
        self, side: str, project: Project, model: str, variables: Mapping[str, Any]
    ) -> None:
        self.side, self._project, self._variables = side, project, variables
        self._manifest = project.parsed(variables)
        self._nodes = self._manifest.nodes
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
            del self._nodes[hook.unique_id]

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
            f"resource_type:model,fqn:{'.'.join(node.fqn)},file:{node.path.rpartition('/')[2]}"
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
        macros, waiting = {}, list(node.depends_on.macros)
        while waiting:
            if (macro_id := waiting.pop()) not in macros:
                macros[macro_id] = self._manifest.macros[macro_id].macro_sql
                waiting += self._manifest.macros[macro_id].depends_on.macros
        code = [node.raw_code or node.checksum.checksum, *sorted(macros.values())]
        used = [pair for pair in self._project_variables if any(pair[0] in text for text in code)]
        sources = filter(None, map(self._manifest.sources.get, _parents(node)))
        building = [node.config.get(key) for key in _BUILDING_OPTIONS]
        return code, used, sorted(s.relation_name for s in sources), building

    @cached_property
    def _project_variables(self) -> list[tuple[str, object]]:
        """Those in dbt_project.yml, whether for every package or for one."""
        project_file = yaml.safe_load((self._project.folder / "dbt_project.yml").read_bytes())
        general = project_file.get("vars") or {}
        scopes = [general, *(scope for scope in general.values() if isinstance(scope, dict))]
        return [(str(name), value) for scope in scopes for name, value in scope.items()]


def _parents(node: Any) -> list[str]:
    return list(getattr(node.depends_on, "nodes", []))

"""The nodes of a manifest.json: what each builds or tests, whose it is, and what it reads."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lakebill.errors import LakebillError


@dataclass(frozen=True)
class Node:
    node_id: str  # model.shop.fct_orders
    table_name: str | None  # catalog.schema.table, in lower case
    parents: list[str]
    tested_id: str | None
    tags: list[str]
    team: str | None
    owner: str | None
    data_product: str | None
    name: str = ""
    fqn: str = ""  # shop.marts.fct_orders, as dbt's selectors take it
    file_path: str | None = None  # from the root of its own package; a generic test's is its YAML
    raw_code: str | None = None
    compiled_code: str | None = None
    config: dict[str, Any] = field(default_factory=dict)
    test_metadata: dict[str, Any] | None = None  # a generic test's name and arguments
    is_installed: bool = False  # from a package, and not the project's own

    @property
    def kind(self) -> str:
        return self.node_id.partition(".")[0]

    @property
    def package(self) -> str:
        return self.node_id.split(".")[1]

    @property
    def materialized(self) -> str | None:
        return self.config.get("materialized")


def read_manifest(path: Path) -> dict[str, Node]:
    """Models, tests, seeds, snapshots, hooks, sources and exposures, by their unique id."""
    try:
        manifest = json.loads(path.read_bytes())
        groups = {group["name"]: group for group in manifest.get("groups", {}).values()}
        entries = manifest["nodes"] | manifest["sources"] | manifest.get("exposures", {})
        project = manifest.get("metadata", {}).get("project_name")
        return {node_id: _node(node_id, entries, groups, project) for node_id in entries}
    except OSError as error:
        problem = error.strerror
    except (ValueError, RecursionError) as error:
        problem = f"it is not JSON ({error})"
    except (KeyError, TypeError, AttributeError):
        problem = "it is not a dbt manifest"
    raise LakebillError(
        f"Cannot read {path}: {problem}. `dbt parse` writes target/manifest.json, "
        "and the setting dbt_manifests names others."
    )


def _node(
    node_id: str, entries: Mapping[str, Any], groups: Mapping[str, Any], project: str | None
) -> Node:
    entry = entries[node_id]
    config = entry.get("config") or {}
    meta = (entry.get("source_meta") or {}) | (entry.get("meta") or {}) | (config.get("meta") or {})
    group = groups.get(entry.get("group") or config.get("group") or "", {})
    parents = _parents(entry)
    is_test = node_id.startswith(("test.", "unit_test."))
    return Node(
        node_id=node_id,
        table_name=None if is_test else _table_name(entry),
        fqn=".".join(entry.get("fqn") or ()),
        parents=sorted(parents),
        tested_id=(entry.get("attached_node") or _last_built(parents, entries))
        if is_test
        else None,
        tags=sorted(map(str, entry.get("tags") or [])),
        team=_name(meta.get("team") or group.get("name")),
        owner=_name(meta.get("owner") or group.get("owner") or entry.get("owner")),
        data_product=_name(meta.get("data_product")),
        name=entry.get("name") or "",
        file_path=entry.get("original_file_path"),
        raw_code=entry.get("raw_code"),
        compiled_code=entry.get("compiled_code"),
        config=config,
        test_metadata=entry.get("test_metadata"),
        is_installed=project not in (None, entry.get("package_name")),
    )


def _parents(entry: Mapping[str, Any]) -> set[str]:
    return set((entry.get("depends_on") or {}).get("nodes", []))


def _last_built(node_ids: set[str], entries: Mapping[str, Any]) -> str | None:
    """The one that is built from all the others: a test compares a model with its inputs."""
    upstream, waiting = set[str](), list(node_ids)
    while waiting and len(node_ids - upstream) > 1:
        found = _parents(entries.get(waiting.pop(), {})) - upstream
        upstream |= found
        waiting += found
    last = node_ids - upstream
    return last.pop() if len(last) == 1 else None


def _table_name(entry: Mapping[str, Any]) -> str | None:
    if not entry.get("relation_name"):  # ephemeral models, hooks and exposures
        return None
    table = entry.get("alias") or entry.get("identifier") or entry["name"]
    return f"{entry['database']}.{entry['schema']}.{table}".lower()


def _name(value: object) -> str | None:
    """`meta` is free-form: an owner may be a name, a list of them, or a name and an e-mail."""
    match value:
        case dict():
            return _name(value.get("name") or value.get("email"))
        case list():
            return ", ".join(filter(None, map(_name, value))) or None
    return str(value) if value else None

"""What the gate calls the items of dbt's nodes."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from lakebill.dbt import Node
from lakebill.gate.baseline import FULL


def item_names(nodes: Mapping[str, Node]) -> dict[str, list[str]]:
    """The items that a build owes, by node. An ephemeral model runs inside others."""
    apart = namesakes(nodes)
    names: dict[str, list[str]] = {node_id: [] for node_id in nodes}
    for node in filter(_runs, nodes.values()):
        name = f"{node.kind} {apart.get(node.node_id) or _short_name(node)}"
        names[node.node_id] = [name] if node.kind == "test" else [name, name + FULL]
    return names


def owed_items(nodes: Mapping[str, Node], tiles: Collection[str]) -> set[str]:
    return {f"tile {tile}" for tile in tiles}.union(*item_names(nodes).values())


def namesakes(nodes: Mapping[str, Node]) -> dict[str, str]:
    """Longer names for nodes that share one. Installing a package renames none of the project's."""
    holders = defaultdict(list)
    for node in filter(_runs, nodes.values()):
        holders[node.kind, _short_name(node)].append(node)
    return {
        node.node_id: node.node_id.partition(".")[2]
        for alike in holders.values()
        for node in alike
        if any(node.is_installed or not other.is_installed for other in alike if other is not node)
    }


def _runs(node: Node) -> bool:
    return node.kind == "test" or (node.kind in ("model", "snapshot") and bool(node.table_name))


def _short_name(node: Node) -> str:
    """As attribution has it: a test's without its digest, and a model's with its version."""
    name = node.node_id.split(".", 2)[2]
    return name.partition(".")[0] if node.kind == "test" else name

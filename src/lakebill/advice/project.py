"""The dbt projects behind a workload: their nodes, their graph and their files."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from lakebill.dbt import Node, read_manifest


class Project:
    """Of several manifests of one project, such as two targets', the one whose tables are used."""

    def __init__(self, manifests: Iterable[Path], used_tables: Collection[str]) -> None:
        self.nodes: dict[str, Node] = {}
        self._roots: dict[str, Path] = {}

        def use(found: tuple[Path, dict[str, Node]]) -> int:
            return sum(node.table_name in used_tables for node in found[1].values())

        read = [(path, read_manifest(path)) for path in manifests]
        taken = set[str]()
        for path, nodes in sorted(read, key=use, reverse=True):
            # A manifest may list another project's models too, without their code.
            own = [node for node in nodes.values() if node.raw_code] or nodes.values()
            if (packages := {node.package for node in own}) <= taken:
                continue
            taken |= packages
            for node_id, node in nodes.items():
                if node_id not in self.nodes or (
                    node.raw_code and not self.nodes[node_id].raw_code
                ):
                    self.nodes[node_id], self._roots[node_id] = node, path.parent.parent

        self.children: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes.values():
            for parent in node.parents:
                self.children[parent].append(node)
        sources_first = sorted(self.nodes.values(), key=lambda node: node.kind != "source")
        self.by_table = {node.table_name: node for node in sources_first if node.table_name}

    def root_of(self, node: Node) -> Path:
        return self._roots[node.node_id]

    def file_of(self, node: Node) -> Path | None:
        """None if the manifest has been moved away from its project."""
        path = self.root_of(node) / (node.file_path or "")
        return path if path.is_file() else None

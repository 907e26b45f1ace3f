"""The user's file behind a query, and proving a patch to it."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lakebill.advice.estate import Estate
from lakebill.advice.project import Project
from lakebill.advice.shapes import Shape
from lakebill.dbt import Node
from lakebill.errors import LakebillError
from lakebill.patching import NoSafePatchError, Patch, SqlFiles, SqlTemplate, TextFile
from lakebill.prove import Proof


def template_of(estate: Estate, shape: Shape) -> SqlTemplate:
    """A dbt node's own file, or else the one under the current folder that holds the query."""
    if node := estate.node_of(shape):
        return template_of_node(estate, node)
    if shape.tool == "dbt":
        raise NoSafePatchError("no dbt manifest names its file")
    if not shape.tree:
        raise NoSafePatchError("its SQL could not be parsed")
    return estate.shared(_sql_files).behind(shape.tree, shape.name)


def template_of_node(estate: Estate, node: Node) -> SqlTemplate:
    if node.test_metadata:
        raise NoSafePatchError("its SQL is written by a macro")
    return SqlTemplate(file_of_node(estate, node))


def file_of_node(estate: Estate, node: Node) -> TextFile:
    if node.is_installed:  # the project may have a file of its own at the same path
        raise NoSafePatchError(f"{node.file_path} is in the package {node.package}")
    if not (path := estate.project.file_of(node)):
        raise NoSafePatchError(f"{node.file_path} is not in the manifest's project")
    return TextFile.read(path)


def by_hand(reason: NoSafePatchError) -> str:
    return f"There is no patch, since {reason}."


def prove_patch(estate: Estate, node: Node, patch: Patch, **options: Any) -> Proof:
    """Build the model as it is, and from a patched copy of its project."""
    from lakebill.prove.models import prove_model

    root, schema = estate.project.root_of(node).resolve(), _target_schema(estate.project, node)
    with TemporaryDirectory(prefix="lakebill-patched-") as folder:
        _write_patched(root, patch, copy := Path(folder))
        return prove_model(estate.settings, root, copy, node.node_id, schema=schema, **options)


def _target_schema(project: Project, node: Node) -> str:
    """CATALOG.SCHEMA of the target that built it. A model that names neither shows it best."""
    models = (
        other
        for other in project.nodes.values()
        if other.kind == "model" and other.table_name and other.package == node.package
    )
    plain = min(
        [node, *models], key=lambda n: [bool(n.config.get(k)) for k in ("database", "schema")]
    )
    own_schema = f"_{plain.config.get('schema')}".lower()  # dbt's default adds it to the target's
    return ".".join((plain.table_name or "").split(".")[:2]).removesuffix(own_schema)


def _write_patched(root: Path, patch: Patch, copy: Path) -> None:
    """All but the patched files are links: packages and environments are large, and may loop."""
    texts = {}
    for file, text in patch.texts.items():
        if not file.path.is_relative_to(root):
            raise LakebillError(f"{file.path} is outside {root}, so no copy of that has the patch.")
        texts[file.path.relative_to(root)] = text
    for entry in root.iterdir():
        if any(Path(entry.name) in path.parents for path in texts):
            shutil.copytree(entry, copy / entry.name, copy_function=os.symlink)
        else:
            (copy / entry.name).symlink_to(entry)
    for path, text in texts.items():
        (copy / path).unlink()  # or the write would go through the link
        (copy / path).write_bytes(text.encode())


def _sql_files(_: Estate) -> SqlFiles:
    return SqlFiles(Path.cwd())

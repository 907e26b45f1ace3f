"""The user's file behind a query, and proving a patch to it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lakebill.advice.estate import Estate
from lakebill.advice.shapes import Shape
from lakebill.dbt import Node
from lakebill.patching import NoSafePatchError, Patch, SqlFiles, SqlTemplate, TextFile
from lakebill.prove import Proof

_NOT_SOURCE = shutil.ignore_patterns(".*", "target", "logs", "venv", "node_modules")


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
    if not (path := estate.project.file_of(node)):
        raise NoSafePatchError(f"{node.file_path} is not in the manifest's project")
    return TextFile.read(path)


def by_hand(reason: NoSafePatchError) -> str:
    return f"There is no patch, since {reason}."


def prove_patch(estate: Estate, node: Node, patch: Patch, **options: Any) -> Proof:
    """Build the model as it is, and from a patched copy of its project."""
    from lakebill.prove.models import prove_model

    # dbt's default adds a model's own schema to the target's.
    own_schema = f"_{node.config.get('schema')}".lower()
    schema = (node.table_name or "").rpartition(".")[0].removesuffix(own_schema)
    root = estate.project.root_of(node).resolve()
    with TemporaryDirectory(prefix="lakebill-patched-") as folder:
        copy = shutil.copytree(
            root,
            Path(folder, root.name),
            ignore=lambda within, names: _NOT_SOURCE(within, names) if Path(within) == root else (),
        )
        for file, text in patch.texts.items():
            (copy / file.path.relative_to(root)).write_bytes(text.encode())
        return prove_model(estate.settings, root, copy, node.name, schema=schema, **options)


def _sql_files(_: Estate) -> SqlFiles:
    return SqlFiles(Path.cwd())

"""Giving a generic test a `where`, in the YAML file that declares it."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from lakebill.patching.patch import Edit, NoSafePatchError, Patch, TextFile

Keys = tuple[str | int, ...]  # the way from the top of the file to a value


@dataclass(frozen=True)
class GenericTest:
    """As dbt's manifest describes it."""

    macro: str  # unique, or dbt_utils.expression_is_true
    name: str
    table: str  # the name of the model, seed, snapshot or source table that it is under
    arguments: Mapping[str, Any]
    has_where: bool = False  # from this file or from dbt_project.yml


def add_where(file: TextFile, test: GenericTest, condition: str) -> Edit:
    """It is ANDed to any `where` that the test has."""
    try:
        node, document = yaml.compose(file.text, yaml.SafeLoader), _load(file.text)
    except (yaml.YAMLError, ValueError, RecursionError):
        raise NoSafePatchError(f"{file.path.name} is not YAML") from None
    *above, last = _find(document, test)
    if "versions" not in above and len(_at(document, tuple(above[:2])).get("versions") or ()) > 1:
        raise NoSafePatchError("it is declared once for several versions of the model")
    entries = _at(document, tuple(above))
    if isinstance(entries[last], str):
        entries[last] = {entries[last]: None}
    entry = entries[last]
    keys: tuple[str, ...] = () if "test_name" in entry else (test.macro,)
    body = _at(entry, keys) or {}
    keys += ("where",) if "where" in body else ("config", "where")
    for key in keys[:-1]:
        entry[key] = entry.get(key) or {}
        entry = entry[key]
    if test.has_where and not entry.get("where"):
        raise NoSafePatchError(f"a `where` in {file.path.name} would replace the one it inherits")
    entry["where"] = f"({entry['where']}) and {condition}" if entry.get("where") else condition

    holder: Any = node
    for step in above:
        holder = holder.value[step] if isinstance(step, int) else _member(holder, step)[1]
    edit = _set(file, holder.value[last], keys, entry["where"], bool(holder.flow_style))
    try:
        if _load(Patch.of(edit).texts[file]) == document:
            return edit
    except yaml.YAMLError:
        pass
    raise NoSafePatchError(f"its settings in {file.path.name} are shared through a YAML anchor")


def _load(text: str) -> Any:
    """Through JSON, so that what an anchor shares becomes copies."""
    return json.loads(json.dumps(yaml.safe_load(text), default=str, skipkeys=True))


def _at(value: Any, keys: Keys) -> Any:
    for key in keys:
        value = value[key]
    return value


def _find(document: Any, test: GenericTest) -> Keys:
    column = str(test.arguments.get("column_name", "")).strip('"')
    found = []
    for keys, names, entry in _declared(document, (), ()):
        if isinstance(entry, str):
            macro, body = entry, dict[str, Any]()
        else:
            macro = entry.get("test_name") or next(iter(entry))
            body = entry if "test_name" in entry else entry[macro] or {}
        given = body | (body.get("arguments") or {})
        is_placed = names[-2:] == (test.table, column) or (
            names[-1:] == (test.table,) and given.get("column_name", "") == column
        )
        is_alike = all(given[key] == test.arguments[key] for key in given.keys() & test.arguments)
        if macro == test.macro and is_placed and is_alike and body.get("name") in (None, test.name):
            found.append(keys)
    if len(found) != 1:
        raise NoSafePatchError("it cannot be told from the other tests in its YAML file")
    return found[0]


def _declared(value: Any, keys: Keys, names: Keys) -> Iterator[tuple[Keys, Keys, Any]]:
    """Each test, with the names of the table and column that it is under."""
    if isinstance(value, dict):
        names += (value["name"],) if "name" in value else ()
        for key, members in value.items():
            for index, member in enumerate(members if isinstance(members, list) else ()):
                if key not in ("tests", "data_tests"):
                    yield from _declared(member, (*keys, key, index), names)
                elif member:
                    yield (*keys, key, index), names, member


def _member(mapping: Any, key: str) -> tuple[Any, Any]:
    found = next((pair for pair in mapping.value if pair[0].value == key), None)
    if not found:
        raise NoSafePatchError("it is declared through a YAML anchor")
    return found[0], found[1]


def _set(file: TextFile, node: Any, keys: tuple[str, ...], text: str, is_flow: bool) -> Edit:
    """Write `text` under these keys of a node, making those that it lacks."""
    start, end = node.start_mark.index, _end(file, node)
    if not keys:
        return file.edit(start, end, _quoted(text))
    if isinstance(node, yaml.ScalarNode):  # a bare `- unique`
        if is_flow:
            return file.edit(start, end, f"{{{_flow(keys, text)}}}")
        comment = file.text[end : file.line_end(end)]
        below = _block(keys[1:], text, node.start_mark.column + 2)
        return file.edit(end, end + len(comment), f":{comment}{below}")

    if keys[0] not in (key.value for key, _ in node.value):
        if node.flow_style:
            at = _end(file, node.value[-1][1]) if node.value else end - 1
            return file.edit(at, at, ", " * bool(node.value) + _flow(keys, text))
        at = file.line_end(end)
        return file.edit(at, at, _block(keys, text, node.value[0][0].start_mark.column))

    key, member = _member(node, keys[0])
    if member.tag.endswith(":null") and keys[1:]:
        return file.edit(key.start_mark.index, member.end_mark.index, _flow(keys, text))
    return _set(file, member, keys[1:], text, bool(node.flow_style))


def _end(file: TextFile, node: Any) -> int:
    """A block's own end mark lies past the blank lines and comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(file.text[: node.end_mark.index].rstrip())


def _block(keys: tuple[str, ...], text: str, column: int) -> str:
    lines = (f"\n{' ' * (column + 2 * depth)}{key}:" for depth, key in enumerate(keys))
    return f"{''.join(lines)} {_quoted(text)}"


def _flow(keys: tuple[str, ...], text: str) -> str:
    return f"{keys[0]}: " + (f"{{{_flow(keys[1:], text)}}}" if keys[1:] else _quoted(text))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # a JSON string is a YAML string

"""Setting options in a dbt model's `{{ config(...) }}`."""

import re
from collections.abc import Iterator, Mapping

from lakebill.patching.jinja import STRING, Tag
from lakebill.patching.patch import Edit, NoSafePatchError
from lakebill.patching.template import SqlTemplate

_JINJA_TOKEN = re.compile(rf"{STRING}|\w+|\S", re.DOTALL)
_NESTING = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def set_config(model: SqlTemplate, options: Mapping[str, str]) -> list[Edit]:
    """Each value is a Jinja expression, and replaces any that the option has."""
    file, pending = model.file, dict(options)
    calls = [tag for tag in model.tags if (tag.kind, tag.word) == ("{", "config")]
    if not calls:
        at = file.line_start(0)
        lines = "".join(f"    {name}={value},\n" for name, value in options.items())
        return [file.edit(at, at, f"{{{{ config(\n{lines}) }}}}\n\n")]
    if len(calls) > 1 or calls[0].block:
        raise NoSafePatchError("its config() is called twice, or inside a Jinja block")

    edits, arguments = [], list(_arguments(file.text, calls[0]))
    if not arguments or any(len(tokens) < 3 or tokens[1][0] != "=" for tokens in arguments):
        raise NoSafePatchError("its config() does not list its options by name")
    for name, _, *value in arguments:
        if name[0] in pending:
            edits.append(file.edit(value[0].start(), value[-1].end(), pending.pop(name[0])))
    # New options go first, where no comma has to be added to a line of the user's.
    first = arguments[0][0].start()
    is_one_a_line = file.line_start(first) > calls[0].start
    indent = file.indent(first) if is_one_a_line else "    "
    if pending:
        lines = "".join(f"{name}={value},\n{indent}" for name, value in pending.items())
        edits.append(file.edit(first, first, lines if is_one_a_line else f"\n{indent}{lines}"))
    if pending and not is_one_a_line:
        last = arguments[-1][-1].end()
        edits.append(file.edit(last, last, "\n" if file.text[last] == ")" else ""))
    return edits


def _arguments(text: str, call: Tag) -> Iterator[list[re.Match[str]]]:
    """The tokens of each."""
    depth, tokens = 1, list[re.Match[str]]()
    for token in _JINJA_TOKEN.finditer(text, text.index("(", call.start) + 1, call.end):
        depth += _NESTING.get(token[0], 0)
        if depth == 0 or (depth, token[0]) == (1, ","):
            yield from [tokens] if tokens else []
            tokens = []
        else:
            tokens.append(token)
        if depth == 0:
            return

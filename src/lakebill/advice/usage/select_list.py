"""Editing the outermost select list of a user's file, and nothing around it."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from sqlglot import exp

from lakebill.patching import Edit, NoSafePatchError, SqlTemplate
from lakebill.patching.template import TRINO
from lakebill.sqltext.trees import column_sql

_LINE_WIDTH = 80  # a longer list gets a line for each column


def drop_columns(
    template: SqlTemplate, names: Sequence[Sequence[str]], dropped: Collection[str]
) -> list[Edit]:
    """`names` has the columns that each item of the list gave when it ran."""
    select = template.tree.expression if isinstance(template.tree, exp.Create) else template.tree
    if not isinstance(select := select.unnest(), exp.Select):
        raise NoSafePatchError("it ends in a UNION or the like")
    items = select.expressions
    if len(items) != len(names) or any(
        not item.is_star and [item.output_name.lower()] != list(gave)
        for item, gave in zip(items, names, strict=True)
    ):
        raise NoSafePatchError("its select list is written by Jinja, or has changed since it ran")
    spans = list(map(template.span, items))
    if any(tag.kind == "%" and spans[0][0] <= tag.start < spans[-1][1] for tag in template.tags):
        raise NoSafePatchError("a Jinja block is in the middle of its select list")

    kept = [[name for name in gave if name not in dropped] for gave in names]
    lists = [
        _listed(template, item, columns)
        for item, columns, gave in zip(items, kept, names, strict=True)
        if 0 < len(columns) < len(gave)
    ]
    return [*lists, *_removals(template, spans, [bool(columns) for columns in kept])]


def _listed(template: SqlTemplate, star: exp.Expr, columns: list[str]) -> Edit:
    file, (start, end) = template.file, template.span(star)
    written = [file.text[start : end - 1] + column_sql(name) for name in columns]
    before = file.text[file.line_start(start) : start]
    if not before.strip():
        return file.edit(start, end, f",\n{before}".join(written))
    if len(before + ", ".join(written)) <= _LINE_WIDTH:
        return file.edit(start, end, ", ".join(written))
    lines = ",".join(f"\n{file.indent(start)}    {column}" for column in written)
    return file.edit(start - len(before) + len(before.rstrip()), end, lines)


def _removals(
    template: SqlTemplate, spans: list[tuple[int, int]], is_kept: list[bool]
) -> Iterator[Edit]:
    """Each item goes with one comma, and with its line if only a comment is left there."""
    file, text, gone = template.file, template.file.text, set[int]()
    commas = [
        end + next(token.start for token in TRINO.tokenize(text[end:start]) if token.text == ",")
        for (_, end), (start, _) in pairwise(spans)
    ]
    commas_lead = any(not text[file.line_start(comma) : comma].strip() for comma in commas)
    for at, (start, end) in enumerate(spans):
        if not is_kept[at]:
            takes_earlier = any(is_kept[:at]) if commas_lead else not any(is_kept[at:])
            comma = commas[at - takes_earlier]
            rest = text[comma + 1 : spans[at + 1 - takes_earlier][0]]
            spaces = 0 if rest.strip(" ") else len(rest)
            gone.update(range(start, end), range(comma, comma + 1 + spaces))
    for start in {file.line_start(at) for at in gone}:
        line = range(start, text.find("\n", start) + 1 or len(text))
        if "".join(text[at] for at in line if at not in gone).strip()[:2] in ("", "--"):
            gone.update(line)
    for _, run in groupby(enumerate(sorted(gone)), lambda pair: pair[1] - pair[0]):
        positions = [at for _, at in run]
        yield file.edit(positions[0], positions[-1] + 1, "")

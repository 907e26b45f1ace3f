"""A patch as lines to show, with its literals and comments masked."""

import difflib
import re
from collections.abc import Iterator

from sqlglot import Dialect, TokenType
from sqlglot.errors import TokenError

from lakebill.patching import Patch
from lakebill.patching.jinja import HOLE, STRING, tags_in
from lakebill.sqltext import mask_emails

_CONTEXT_LINES = 2
_HIDDEN = "(hidden: this could not be masked)"
# The first argument of these calls names a thing, and is no value.
_JINJA_VALUE = re.compile(rf"(\b(?:ref|source|var)\(\s*)?(?:{STRING}|\b\d[\w.]*)")
_YAML_LINE = re.compile(r"^([\s-]*(?:[\w.]+:(?:\s+|$))?)(.*)")


def diff_lines(patch: Patch, *, masked: bool) -> Iterator[tuple[str, str]]:
    """Each line's mark (+, -, a space, or @ for a file's name) and its text.

    Lines are compared before they are masked, so a changed literal still shows as a change.
    """
    for file, text in patch.texts.items():
        is_sql = file.path.suffix.lower() == ".sql"
        old, new = (side.replace("\r\n", "\n").split("\n") for side in (file.text, text))
        matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
        if masked:
            old, new = _masked_lines(old, is_sql), _masked_lines(new, is_sql)
        # YAML around a change can be prose, of which nothing marks the values.
        for hunk in matcher.get_grouped_opcodes(_CONTEXT_LINES if is_sql or not masked else 0):
            yield "@", f"{file.path.name}, line {hunk[0][1] + 1}"
            for change, old_start, old_end, new_start, new_end in hunk:
                yield from (
                    (" " if change == "equal" else "-", line) for line in old[old_start:old_end]
                )
                if change != "equal":
                    yield from (("+", line) for line in new[new_start:new_end])


def _masked_lines(lines: list[str], is_sql: bool) -> list[str]:
    if not is_sql:  # YAML's values need no quotes, so only a line's first key is kept
        return [_YAML_LINE.sub(lambda line: line[1] + "?" * bool(line[2]), one) for one in lines]
    return mask_emails(_masked_template("\n".join(lines))).split("\n")


def _masked_template(text: str) -> str:
    """Jinja is set aside, since its quotes may stand inside SQL's. A tag in a literal goes too."""
    tags = {}
    for tag in reversed(list(tags_in(text))):
        written = text[tag.start : tag.end]
        stand_in = f"{HOLE}{tag.start}{HOLE}{_line_breaks(written)}"
        tags[stand_in] = _masked_tag(written)
        text = text[: tag.start] + stand_in + text[tag.end :]
    text = _masked_sql(text)
    for stand_in, shown in tags.items():
        text = text.replace(stand_in, shown)
    return text


def _masked_tag(tag: str) -> str:
    if tag.startswith("{#"):
        return "{# ... #}" + _line_breaks(tag)
    return _JINJA_VALUE.sub(lambda v: v[0] if v[1] else "?" + _line_breaks(v[0]), tag)


def _masked_sql(text: str) -> str:
    """With its layout."""
    try:
        tokens = Dialect.get_or_raise("trino").tokenize(f"({text}")[1:]
    except TokenError:
        return "\n".join(_HIDDEN for _ in text.split("\n"))
    parts, end = list[str](), 0
    for token in tokens:
        gap, word = text[end : token.start - 1], text[token.start - 1 : token.end]
        kind = token.token_type
        is_quoted = kind is TokenType.IDENTIFIER or kind.name.endswith("STRING")
        ends_number = not gap and parts[-1:] == ["?"] and word[0].isidentifier()  # 1_000
        if is_quoted or kind in (TokenType.NUMBER, TokenType.HINT) or ends_number:
            word = "?" + _line_breaks(word)
        parts += [_without_comments(gap), word]
        end = token.end
    return "".join([*parts, _without_comments(text[end:])])


def _line_breaks(text: str) -> str:
    return "\n" * text.count("\n")


def _without_comments(gap: str) -> str:
    return re.sub(r"\S.*", "-- ...", gap)

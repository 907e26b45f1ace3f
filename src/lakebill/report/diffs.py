"""A patch as lines to show, with its literals and comments masked."""

import difflib
import re
from collections.abc import Iterator

from sqlglot import Dialect, TokenType
from sqlglot.errors import TokenError

from lakebill.patching import Patch
from lakebill.sqltext import mask_emails

_CONTEXT_LINES = 2
_HIDDEN = "(hidden: this could not be masked)"
_NAMING_CALLS = ("ref", "source", "var")  # whose first argument names a thing, and is no value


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
    """Only in SQL can a string run over several lines."""
    pieces = ["\n".join(lines)] if is_sql else lines
    return mask_emails("\n".join(map(_masked, pieces))).split("\n")


def _masked(text: str) -> str:
    """With its layout. Double quotes count as a literal's, since in Jinja and YAML they are."""
    try:
        tokens = Dialect.get_or_raise("trino").tokenize(f"({text}")[1:]
    except TokenError:
        return "\n".join(_HIDDEN for _ in text.split("\n"))
    parts, end, calls = list[str](), 0, ["", ""]
    for token in tokens:
        gap, word = text[end : token.start - 1], text[token.start - 1 : token.end]
        kind = token.token_type
        is_quoted = kind is TokenType.IDENTIFIER or kind.name.endswith("STRING")
        is_name = calls[-2] in _NAMING_CALLS and calls[-1] == "("
        ends_number = not gap and parts[-1:] == ["?"] and word[0].isidentifier()  # 1_000
        if (is_quoted and not is_name) or kind in (TokenType.NUMBER, TokenType.HINT) or ends_number:
            word = "?" + "\n" * word.count("\n")
        parts += [_without_comments(gap), word]
        calls.append(token.text)
        end = token.end
    return "".join([*parts, _without_comments(text[end:])])


def _without_comments(gap: str) -> str:
    return re.sub(r"\S.*", "-- ...", gap)

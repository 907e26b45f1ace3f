"""Jinja, blanked out character for character, so that positions in the SQL are the file's own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

HOLE = "_j_j_"  # starts the name that stands for a value, and is as short as {{x}}
STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""

# Atomic groups, so that a tag that never closes is given up at once.
_VALUE = rf"\{{\{{(?>{STRING}|\{{[^{{}}]*\}}|.)*?\}}\}}"
_STATEMENT = rf"\{{%(?>{STRING}|.)*?%\}}"
_TAG = re.compile(rf"\{{#.*?#\}}|{_VALUE}|{_STATEMENT}", re.DOTALL)
_OPENING = re.compile(r"\{([{%#])[-+]?\s*(\w*)")
_BLOCKS = ("if", "for", "set", "macro", "call", "filter", "raw", "test", "snapshot")
_SILENT_BLOCKS = ("set", "macro", "call")


@dataclass(frozen=True)
class Tag:
    start: int
    end: int
    kind: str  # { for a value, % for a statement, # for a comment
    word: str  # its first: ref, config, if, endfor
    block: tuple["Tag", ...]  # the `if`, `else` or `for` that it is inside, outermost first

    @property
    def inside(self) -> tuple["Tag", ...]:
        """The blocks of whatever follows it."""
        return (*self.block, self) if self.word in (*_BLOCKS, "elif", "else") else self.block


def tags_in(text: str) -> Iterator[Tag]:
    block: tuple[Tag, ...] = ()
    for found in _TAG.finditer(text):
        kind, word = next(_OPENING.finditer(found[0])).groups()
        if kind == "#" or (kind == "{" and word in _BLOCKS) or (word == "set" and "=" in found[0]):
            word = ""
        if kind == "%" and (word.startswith("end") or word in ("elif", "else")):
            block = block[:-1]
        yield (tag := Tag(found.start(), found.end(), kind, word, block))
        block = tag.inside


def blanked(text: str, tags: list[Tag]) -> str:
    """A value becomes a name. Of an `if`, the first branch is kept, and of a `for`, one round."""
    pieces = [text[: tags[0].start if tags else None]]
    for tag, end in zip(tags, [*(tag.start for tag in tags[1:]), len(text)], strict=False):
        is_hidden = any(outer.word in ("elif", "else", *_SILENT_BLOCKS) for outer in tag.inside)
        is_value = tag.kind == "{" and tag.word != "config" and not is_hidden
        width = tag.end - tag.start
        pieces.append(HOLE.ljust(width, "_") if is_value else " " * width)
        pieces.append(" " * (end - tag.end) if is_hidden else text[tag.end : end])
    return "".join(pieces).replace("\ufeff", " ")

"""The objects of a JSON file, one at a time: in an array, one after another, or in API pages."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

from lakebill.exports.records import (
    MAX_RECORD_BYTES,
    NOT_UTF8,
    TOO_LARGE,
    Record,
    Unreadable,
    is_utf8,
)

_DECODER = json.JSONDecoder()
_BETWEEN_RECORDS = re.compile(r"[\s,\[\ufeff]*")
_OPENING = re.compile(r'\{\s*"[^"\n]{1,80}"')
_PLAIN_MEMBERS = r'(?:\s*"\w+"\s*:\s*(?:"(?:[^"\\]|\\.)*"|[\w.-]+)\s*,){0,9}?'
# Enough to hold a page's opening, and more than any token that the end of a block can split.
_LOOKAHEAD = 4096


def json_records(
    texts: Iterator[str], page_keys: Collection[str] = ()
) -> Iterator[Record | Unreadable]:
    """`texts` are a file's consecutive pieces. A list under one of `page_keys` holds records.

    After a bad record, reading resumes at the next one that begins as it did.
    """
    keys = "|".join(map(re.escape, page_keys)) or "(?!)"
    page_opening = re.compile(rf'\{{{_PLAIN_MEMBERS}\s*"(?:{keys})"\s*:\s*\[')
    window = _Window(texts)
    in_page = in_array = False
    while (gap := window.skip(_BETWEEN_RECORDS)) is not None:
        in_array = in_array or "[" in gap
        line, column = window.line, window.column
        try:
            outermost = not (in_page or in_array)
            if outermost and (page := page_opening.match(window.text, window.at)):
                window.advance(page.end())
                in_page = True
            elif window.text[window.at] == "]":
                window.advance(window.at + 1)
                if in_page:
                    in_page = False
                    other_members, _ = window.decode(prefix='{"":0')
                    yield from _records(line, column, _listed(other_members, page_keys) or [])
                else:
                    in_array = False
            else:
                value, text = window.decode()
                listed = _listed(value, page_keys) if outermost else None
                if is_utf8(text):
                    items, own_text = ([value], text) if listed is None else (listed, None)
                    yield from _records(line, column, items, own_text)
                else:
                    yield Unreadable(line, column, NOT_UTF8)
        except ValueError as error:
            yield Unreadable(line, column, str(error))
            if not window.skip_record():
                return
    if in_page or in_array:
        yield Unreadable(window.line, window.column, "the file is cut short inside a JSON array")


def _records(
    line: int, column: int, items: list[Any], text: str | None = None
) -> Iterator[Record | Unreadable]:
    for item in items:
        if isinstance(item, dict):
            yield Record(line, column, item, text)
        else:
            yield Unreadable(line, column, "not a JSON object")


def _listed(value: Any, page_keys: Collection[str]) -> list[Any] | None:
    """The records in those of a page's lists that came too late to be read one at a time."""
    members = (value.get(key) for key in page_keys) if isinstance(value, dict) else ()
    lists = [member for member in members if isinstance(member, list)]
    return list(chain(*lists)) if lists else None


class _Window:
    """A stretch of a long text, and the line and column of a place in it."""

    def __init__(self, texts: Iterator[str]) -> None:
        self._texts = texts
        self.text, self.at = "", 0
        self.line = self.column = 1

    def advance(self, to: int) -> None:
        if newlines := self.text.count("\n", self.at, to):
            self.line += newlines
            self.column = to - self.text.rindex("\n", self.at, to)
        else:
            self.column += to - self.at
        self.at = to

    def skip(self, pattern: re.Pattern[str]) -> str | None:
        """Pass what matches, and return the last of it, or None at the end of the text."""
        while True:
            gap = pattern.match(self.text, self.at)
            assert gap is not None
            if len(self.text) - gap.end() >= _LOOKAHEAD or not self._extend():
                self.advance(gap.end())
                return gap[0] if self.at < len(self.text) else None

    def decode(self, prefix: str = "") -> tuple[Any, str]:
        """Pass the value that starts here, and return it with its text."""
        while True:
            text, start = (prefix + self.text[self.at :], 0) if prefix else (self.text, self.at)
            try:
                value, end = _DECODER.raw_decode(text, start)
            except RecursionError:
                raise ValueError("the JSON is nested too deeply") from None
            except json.JSONDecodeError as error:
                at_end = error.msg.startswith("Unterminated") or len(text) - error.pos < _LOOKAHEAD
                if at_end and len(text) - start > MAX_RECORD_BYTES:
                    raise ValueError(TOO_LARGE) from None
                if not (at_end and self._extend()):
                    problem = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                    raise ValueError(f"not valid JSON ({problem})") from None
            else:
                self.advance(self.at + end - start - len(prefix))
                return value, text[start:end]

    def skip_record(self) -> bool:
        """Move to the next object at this indentation or with this first key, if there is one."""
        starts = [rf"(?<=\n)[ \t]{{{self.column - 1}}}\{{", r"(?<=\n)\{"]
        if opening := _OPENING.match(self.text, self.at):
            starts.append(re.escape(opening[0]))
        start = re.compile("|".join(starts))
        self.advance(min(self.at + 1, len(self.text)))
        while not (found := start.search(self.text, self.at)):
            self.advance(max(self.at, len(self.text) - _LOOKAHEAD))
            if not self._extend():
                return False
        self.advance(found.start())
        return True

    def _extend(self) -> bool:
        """Double what is ahead, so that a long record is decoded only a few times."""
        pieces = [self.text[self.at :]]
        wanted = min(max(len(pieces[0]), 1), MAX_RECORD_BYTES // 4)
        while wanted > 0 and (piece := next(self._texts, None)) is not None:
            pieces.append(piece)
            wanted -= len(piece)
        if len(pieces) > 1:
            self.text, self.at = "".join(pieces), 0
        return len(pieces) > 1

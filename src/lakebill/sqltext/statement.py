"""What kind of statement a text is. Only its tokens are read: understanding it is Trino's job."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlglot import Dialect, TokenType
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token

from lakebill.errors import LakebillError

MAX_CHARACTERS = 1_000_000  # Trino's own default, query.max-length
_QUERY_OPENERS = ("SELECT", "WITH", "VALUES", "TABLE", "(")
_DML_OPENERS = ("INSERT", "UPDATE", "DELETE", "MERGE")
_QUOTED = (TokenType.STRING, TokenType.IDENTIFIER)
_CLOCK_TYPES = {
    "CURRENT_DATE": "date",
    "CURRENT_TIMESTAMP": "timestamp({}) with time zone",
    "NOW": "timestamp({}) with time zone",
    "LOCALTIMESTAMP": "timestamp({})",
    "CURRENT_TIME": "time({}) with time zone",
    "LOCALTIME": "time({})",
}

Edit = tuple[int, int, str]  # the text from one offset up to another, and what replaces it


class BadStatementError(LakebillError):
    """The text is not one statement of a kind that can be used."""


@dataclass(frozen=True)
class Statement:
    text: str
    tokens: list[Token]

    @property
    def kind(self) -> str | None:
        """As the ledger's `statement_type`, and None for what is neither a query nor DML."""
        first = word_of(self.tokens[0])
        if first in _QUERY_OPENERS:
            return "select"
        if first in _DML_OPENERS:
            return first.lower()
        return "create_table_as" if self._creates("TABLE") and self.body else None

    @property
    def changes_rows(self) -> bool:
        """UPDATE, DELETE, or a MERGE that does more than insert."""
        return not {"UPDATE", "DELETE"}.isdisjoint(map(word_of, self.tokens))

    @property
    def query(self) -> str:
        """What to plan. A table being created is left out: it may exist, and is not read."""
        if self.kind != "create_table_as" or not (body := self.body):
            return self.text
        lines_above = "\n" * self.text.count("\n", 0, self.text.rindex(body))
        return f"SELECT * FROM ({lines_above}{body}\n)"

    @property
    def body(self) -> str | None:
        """The query of a CREATE ... AS."""
        keyword = next((t for t in self._outermost() if word_of(t) == "AS"), None)
        ending = list(map(word_of, self.tokens[-3:]))
        if ending == ["WITH", "NO", "DATA"]:
            return None
        end = self.tokens[-2].start if ending[1:] == ["WITH", "DATA"] else None
        return self.text[keyword.end + 1 : end] if keyword else None

    @property
    def view_name(self) -> tuple[str, ...] | None:
        """The name of the view that this creates, if it does."""
        return next(self._names_after("VIEW"))[0] if self._creates("VIEW") else None

    @property
    def target_names(self) -> set[str]:
        """The words of an UPDATE, DELETE or MERGE that could read a column of its target."""
        table, _, end = next(self._names_after("INTO", "UPDATE", "FROM"))
        tokens = [token for token in self.tokens if token.start > end]
        aliases = {table[-1], tokens[word_of(tokens[0]) == "AS"].text.lower()} if tokens else set()
        source = [t.start for t in self._outermost() if word_of(t) in ("USING", "ON")][:2] or [0, 0]
        words, names, clause = ["", *map(word_of, tokens), ""], set(), ""
        for at, token in enumerate(tokens):
            before, word, after = words[at : at + 3]
            clause = word if word in ("SET", "WHERE", "WHEN", "INSERT") else clause
            is_assigned = clause == "SET" and before in ("SET", ",") and after == "="
            is_others = before == "." and tokens[at - 2].text.lower() not in aliases
            is_source = source[0] < token.start < source[-1] or clause == "INSERT"
            if not (is_assigned or is_others or is_source or token.token_type is TokenType.STRING):
                names.add(token.text.lower())
        return names

    def clock_readings(self) -> Iterator[tuple[int, int, str]]:
        """Where the clock is read, and as what type."""
        for at, token in enumerate(self.tokens):
            word, precision, last = word_of(token), "3", token
            if word not in _CLOCK_TYPES:
                continue
            match [following.text for following in self.tokens[at + 1 : at + 4]]:
                case ["(", ")", *_]:
                    last = self.tokens[at + 2]
                case _ if word == "NOW":  # a column's name
                    continue
                case ["(", precision, ")"]:
                    last = self.tokens[at + 3]
            yield token.start, last.end + 1, _CLOCK_TYPES[word].format(precision)

    def as_it_ran(self, ran_at: datetime, views: Mapping[tuple[str, ...], str]) -> str:
        """With the clock stopped at `ran_at`, and a MERGE's source view written out."""
        now = f"TIMESTAMP '{ran_at.isoformat(' ', 'milliseconds')} UTC'"
        literals = {"date": f"DATE '{ran_at.date()}'", "timestamp(3) with time zone": now}
        edits = [
            (start, end, literals.get(kind, f"CAST({now} AS {kind})"))
            for start, end, kind in self.clock_readings()
        ]
        edits += [
            (start, end + 1, f"({views[name]}\n)")
            for name, start, end in self._names_after("USING", "FROM")
            if name in views
        ]
        return self.edited(edits)

    def edited(self, edits: Iterable[Edit]) -> str:
        pieces, done = [], 0
        for start, end, replacement in sorted(set(edits)):
            pieces += [self.text[done:start], replacement]
            done = end
        return "".join([*pieces, self.text[done:]])

    def _creates(self, thing: str) -> bool:
        opening = list(map(word_of, self.tokens[:4]))
        return opening[:2] == ["CREATE", thing] or opening == ["CREATE", "OR", "REPLACE", thing]

    def _outermost(self) -> Iterator[Token]:
        depth = 0
        for token in self.tokens:
            depth += (word_of(token) == "(") - (word_of(token) == ")")
            if not depth:
                yield token

    def _names_after(self, *keywords: str) -> Iterator[tuple[tuple[str, ...], int, int]]:
        """Each dotted name that follows one of the keywords, with where it starts and ends."""
        for at, token in enumerate(self.tokens[:-1]):
            if word_of(token) in keywords:
                last = at + 1
                while last + 2 < len(self.tokens) and word_of(self.tokens[last + 1]) == ".":
                    last += 2
                parts = self.tokens[at + 1 : last + 1 : 2]
                yield tuple(part.text.lower() for part in parts), parts[0].start, parts[-1].end


def parse_statement(text: str) -> Statement:
    if len(text) > MAX_CHARACTERS:
        raise BadStatementError(f"The statement is over {MAX_CHARACTERS:,} characters. Shorten it.")
    try:
        tokens = Dialect.get_or_raise("trino").tokenize(text)
    except TokenError:
        raise BadStatementError(
            "The SQL has a quote or a comment that never ends. Close it."
        ) from None
    while tokens and word_of(tokens[-1]) == ";":
        tokens.pop()
    words = set(map(word_of, tokens))
    if not tokens:
        raise BadStatementError("There is no SQL. Give one statement.")
    if any(word.startswith("{") for word in words) and re.search("{[{%]", text):
        raise BadStatementError(
            "The SQL has Jinja in it. Run `dbt compile`, and give the file in target/compiled/."
        )
    if ";" in words:
        raise BadStatementError("There is more than one statement. Give each in a file of its own.")
    return Statement(text[: tokens[-1].end + 1], tokens)


def read_sql(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise LakebillError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise LakebillError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def word_of(token: Token) -> str:
    """In upper case. A string or a quoted name is no word."""
    return "" if token.token_type in _QUOTED else token.text.upper()

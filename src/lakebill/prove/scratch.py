"""The one place where a proof writes, and the test of whether a statement keeps to it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

from sqlglot import TokenType
from sqlglot.tokenizer_core import Token

from lakebill.connections.trino import QueryFailedError, Trino, quote_literal, quote_table
from lakebill.dbt.placement import PLACEMENTS
from lakebill.errors import LakebillError
from lakebill.prove.session import Name
from lakebill.sqltext.statement import Statement, word_of

_VERBS = ("CREATE", "INSERT", "MERGE", "UPDATE", "DELETE", "TRUNCATE", "ALTER", "DROP", "ANALYZE")
_BEFORE_A_NAME = ("OR", "REPLACE", "TABLE", "VIEW", "INTO", "FROM", "IF", "NOT", "EXISTS")


@dataclass(frozen=True)
class Scratch:
    catalog: str
    schema: str
    prefix: str  # of its tables, since the schema may be shared

    def name(self, table: str) -> Name:
        return (self.catalog, self.schema, self.prefix + table.lower())

    def holds(self, name: Name) -> bool:
        return name[:-1] == (self.catalog, self.schema) and name[-1].startswith(self.prefix)

    def admits(self, statement: Statement) -> bool:
        """Whether all that it changes is here. What is not known to be harmless is refused."""
        if not self.holds(target_of(statement)):
            return False
        verb = word_of(statement.tokens[0])
        if verb not in ("CREATE", "ALTER"):
            return True
        body = verb == "CREATE" and statement.body
        body_start = statement.text.rindex(body) if body else len(statement.text)
        head = [token for token in statement.tokens if token.start < body_start]
        for at, (token, following) in enumerate(pairwise(head)):
            match token.text.lower(), following.text.lower():
                case (name, "=") if name in PLACEMENTS:
                    return False
                case ("including", "properties"):
                    return False
                case ("execute", procedure) if procedure != "optimize":
                    return False
                case ("rename", "to") if not self.holds(_name_at(head[at + 2 :])):
                    return False
        return True


def target_of(statement: Statement) -> Name:
    """The table or view that a statement changes, as far as its opening words name one."""
    verb, *rest = statement.tokens
    start = next((at for at, token in enumerate(rest) if word_of(token) not in _BEFORE_A_NAME), 0)
    return _name_at(rest[start:]) if word_of(verb) in _VERBS else ()


@contextmanager
def scratch_space(trino: Trino, catalog: str, shared_schema: str | None) -> Iterator[Scratch]:
    """In a schema of its own, or in `shared_schema`. What is made there is dropped on any exit."""
    mark = f"lakebill_prove_{secrets.token_hex(4)}"
    *in_catalog, schema = (shared_schema or mark).lower().split(".", 1)
    scratch = Scratch(in_catalog[0] if in_catalog else catalog, schema, f"{mark}_")
    place = quote_table(scratch.catalog, schema)

    def drop() -> None:
        listing = (
            f"SELECT table_name, table_type FROM {quote_table(scratch.catalog)}"
            f".information_schema.tables WHERE table_schema = {quote_literal(schema)}"
        )
        for table, kind in trino.run(listing).rows:
            if scratch.holds(name := (scratch.catalog, schema, table)):
                trino.run(
                    f"DROP {'VIEW' if kind == 'VIEW' else 'TABLE'} IF EXISTS {quote_table(*name)}"
                )
        if not shared_schema:
            trino.run(f"DROP SCHEMA IF EXISTS {place}")

    try:
        try:
            trino.run(f"SHOW TABLES FROM {place}" if shared_schema else f"CREATE SCHEMA {place}")
        except QueryFailedError as error:
            raise LakebillError(
                f"Cannot build in {scratch.catalog}.{schema}. {error}. "
                "Name a schema that exists, and where you may create tables, with --scratch."
            ) from error
        yield scratch
    finally:
        try:
            drop()
        except KeyboardInterrupt:  # it came just as the proof ended
            drop()
            raise


def _name_at(tokens: list[Token]) -> Name:
    parts = [token.text.lower() for token in tokens[:1]]
    for dot, part in zip(tokens[1::2], tokens[2::2], strict=False):
        if dot.token_type is not TokenType.DOT:
            break
        parts.append(part.text.lower())
    return tuple(parts)

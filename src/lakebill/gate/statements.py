"""What the SQL that an item ran says about it."""

import hashlib
from collections.abc import Iterable

from sqlglot import Dialect, TokenType
from sqlglot.errors import TokenError

from lakebill.sqltext.statement import BadStatementError, parse_statement

_TRINO = Dialect.get_or_raise("trino")


def code_digest(statements: Iterable[str], schema: str, own_name: str) -> str:
    """The same wherever the item is built, whatever it is called and however it is laid out."""

    def plain(word: str) -> str:
        return "" if word.partition("__dbt_")[0] == own_name.lower() else word.replace(schema, "")

    texts = {" ".join(map(plain, words(statement))) for statement in statements}
    return hashlib.sha256("\n".join(sorted(texts)).encode()).hexdigest()[:8]


def reads_the_clock(statement: str) -> bool:
    try:
        return any(parse_statement(statement).clock_readings())
    except BadStatementError:
        return False


def words(statement: str) -> list[str]:
    """Without comments and quotes, and in lower case outside strings."""
    try:
        # When CALL and the like open a statement, sqlglot takes the rest for one string.
        tokens = _TRINO.tokenize(f"({statement}")
    except TokenError:
        return statement.split()
    return [t.text if t.token_type is TokenType.STRING else t.text.lower() for t in tokens]

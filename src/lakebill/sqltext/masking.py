"""What is taken out of SQL and names before they are shown or exported."""

import hashlib
import re
from functools import cache

UNREADABLE = "(not shown: this SQL could not be tokenised, so it could not be masked)"

# The look-behind keeps the search linear in a long word that holds no address.
_EMAIL = re.compile(r"(?<![\w.%+'-])([\w.%+'-]+)@([\w-]+(?:\.[\w-]+)+)")
# sqlglot ends Trino's 1_000, 0b101 and 0o17 at their first digit.
_NUMBER_TAIL = re.compile(r"_\w*|[bo][\d_]+", re.IGNORECASE)
_MASK, _DIGEST = "***", re.compile("[0-9a-f]{6}")


def mask_emails(text: str) -> str:
    """mira@example.com becomes m***6c1f0a@example.com: two people stay two, on every machine."""
    return _EMAIL.sub(_pseudonym, text) if "@" in text else text


def _pseudonym(address: re.Match[str]) -> str:
    mailbox, domain = address.groups()
    already_masked = _DIGEST.fullmatch(mailbox) and address.string.endswith(
        _MASK, 0, address.start()
    )
    if already_masked or domain.endswith(".gserviceaccount.com"):
        return address[0]
    digest = hashlib.sha256(address[0].lower().encode()).hexdigest()
    return f"{mailbox[0]}{_MASK}{digest[:6]}@{domain}"


def mask_sql(text: str, source: str = "trino") -> str:
    """The statement on one line, with ? for each literal and without its comments."""
    from sqlglot import Dialect, TokenType
    from sqlglot.errors import TokenError

    dialect = Dialect.get_or_raise("bigquery" if source == "bigquery" else "trino")
    tokenizer = dialect.tokenizer()
    try:
        # When SHOW, CALL and the like open a statement, sqlglot takes the rest for one string.
        tokens = tokenizer.tokenize(f"({text}")[1:]
    except TokenError:
        return UNREADABLE
    literals, hint = _literal_kinds(), TokenType.HINT
    words, previous_end = [""], 0
    for token in tokens:
        word = "?" if token.token_type in literals else text[token.start - 1 : token.end]
        space = " " if token.start > previous_end + 1 else ""
        ends_number = words[-1][-1:] == "?" and _NUMBER_TAIL.fullmatch(space + word)
        if not (ends_number or token.token_type is hint):
            words.append(space + word)
        previous_end = token.end
    return mask_emails(" ".join("".join(words).split()))


@cache
def _literal_kinds() -> frozenset[object]:
    from sqlglot import TokenType

    return frozenset(kind for kind in TokenType if kind.name.endswith(("STRING", "NUMBER")))

"""Removing credentials from SQL and other free text, before it is stored or shown.

The patterns are RE2's, run by DuckDB in time linear in the text. They err towards removing.
"""

import duckdb

from lakebill import duck

REMOVED = "REDACTED"  # valid SQL as a string's content or as a name, so the text still parses

_NAME = (
    r"(?:passw(?:or)?d|pwd|passphrase|secret|token|credentials?"
    r"|(?:secret|access|api|private|account|master|encryption|shared|json|credentials"
    r"|customer[-.]|signing)[-_. ]?key(?:[-_. ]?id)?)"
)


def _literal(quotes: int) -> str:
    """A string and its opening quotes as a group. Inside another string, quotes are doubled."""
    first = r"[^'\s,);]" if quotes > 1 else r"(?:[^'\s]|'')"
    return rf"('{{{quotes}}}){first}(?:\\'[^'\s,);]|[^']|'{{{2 * quotes}}})*(?:'{{{quotes}}}|$)"


_ASSIGNED = rf"""(?:{_NAME}|authorization)(?:\\?"|`|'*)\s*(?:=>|:=|!=|<>|[=:])\s*"""
_INTRODUCED = rf"(?:{_ASSIGNED}|(?:{_NAME}|identified(?:\s+with\s+\w+)?\s+by)\s+)"
_ANY_LITERAL = "|".join(map(_literal, (4, 2, 1)))

# Each is a pattern, and what stands in its place.
_RULES = (
    # A PEM key, to its end or to the end of the string that holds it
    (r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----[^']*?(?:-----END [A-Z ]*KEY-----|('|$))", r"{}\1"),
    # password = 'x', 'secret' => 'x', IDENTIFIED BY 'x'
    (rf"(?i)({_INTRODUCED}[rbe]?)(?:{_ANY_LITERAL})", r"\1\2\3\4{}\2\3\4"),
    # "password": "x", and the same inside a JSON string; not a."token" = "b"."token"
    (
        rf'(?i)((?:{_ASSIGNED}|identified\s+by\s+)")(?:[^"\\\s]|\\.)(?:[^"\\]|\\.)*("[^.]|"?$)',
        r"\1{}\2",
    ),
    (rf'(?i)({_ASSIGNED}\\")(?:[^"\\]|\\[^"])+', r"\1{}"),
    # MAP(ARRAY['user', 'password'], ARRAY['x', 'y'])
    (
        rf"(?i)(MAP\s*\(\s*ARRAY\s*\[[^\]]*{_NAME}('+)[^\]]*\]\s*,\s*ARRAY\s*\[)(?:'[^']*'|[^\]'])*",
        r"\1\2{}\2",
    ),
    # A URL's parameter or a connection string's: ?password=x, ;PWD={x}, &X-Amz-Signature=x
    (
        rf"""(?i)((?:[;?&'"][\w.-]*{_NAME}|[?&](?:sig|[\w-]*signature|key))=)"""
        r"""(?:\{[^}']*\}|[^\s;&'"]+)""",
        r"\1{}",
    ),
    # HTTP's Authorization header
    (
        r"(?i)(\b(?:bearer\s+|authorization['\x22]?\s*[:=]\s*(?:basic|token)\s+))[\w.~+/=-]{8,}",
        r"\1{}",
    ),
    # password=x and password: x, in a comment, a tag or a command line
    (
        rf"""(?i)((?:^|[^\w.])(?:[\w-]*{_NAME}|[\w.-]*[-_.][\w.-]*[-_.]{_NAME})(?:=|: *)"""
        rf"""|\s--[\w-]*{_NAME} +)"""
        r"""[^\s'"`,;:&()>\\][^\s'",;&()\\]*""",
        r"\1{}",
    ),
    # scheme://user:password@host, where a port is not a password; Oracle's user/password@host
    (r"""(://[^\s/:@'"]*:|:thin:\w+/)(?:[^\s/'"]+|\d*[^\s\d/'"][^\s@'"]*)@""", r"\1{}@"),
    # Keys that show what they are: AWS, Google, GitHub, Slack and OpenAI keys, and JWTs
    (
        r"\b(?:(?:AKIA|ASIA)[0-9A-Z]{16}\b|AIza[\w-]{35}|ya29\.[\w.-]{20,}|gh[opsu]_\w{36}"
        r"|github_pat_\w{22,}|xox[abprs]-[\w-]{10,}|sk-[\w-]{32,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
        "{}",
    ),
)
# One cheap pass clears nearly every text: each rule needs one of these.
_SUSPECT = (
    rf"(?i:{_NAME}|authorization|identified|bearer|sig(?:nature)?=|key=)|://|:thin:"
    r"|AKIA|ASIA[0-9A-Z]|AIza|ya29\.|gh[opsu]_|github_pat_|xox[abprs]-|sk-|eyJ"
)


def create_macros(db: duckdb.DuckDBPyConnection) -> None:
    """Define `without_secrets(text)`, and its quick test `may_hold_secrets(text)`, in a session."""
    cleaned = "text"
    for pattern, replacement in _RULES:
        cleaned = (
            f"regexp_replace({cleaned}, $re${pattern}$re$, '{replacement.format(REMOVED)}', 'g')"
        )
    db.execute(f"""
        CREATE TEMP MACRO may_hold_secrets(text) AS regexp_matches(text, $re${_SUSPECT}$re$);
        CREATE TEMP MACRO without_secrets(text) AS
        CASE WHEN may_hold_secrets(text) THEN {cleaned} ELSE text END""")


def remove_secrets(texts: list[str]) -> list[str]:
    with duck.connect() as db:
        create_macros(db)
        rows = db.execute("SELECT without_secrets(unnest(?::VARCHAR[]))", [texts]).fetchall()
    return [text for (text,) in rows]

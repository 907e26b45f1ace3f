"""From the name that someone typed to the one thing that they mean."""

from dataclasses import dataclass
from difflib import get_close_matches

from lakebill.errors import LakebillError
from lakebill.ledger.parquet import literal
from lakebill.showback.keys import KEYS, Key, parse_key
from lakebill.showback.spend import Spend

QUERY = Key("query", "query_id")
STATUS = Key("status", "status")

# A tile before a dashboard of the same name, and a model with its tests before its builds alone.
_SEARCHED = sorted(KEYS.values(), key=lambda key: key.name == "spender")
_SHOWN_CHOICES = 8


@dataclass(frozen=True)
class Found:
    key: Key
    id: str
    name: str


def find(spend: Spend, wanted: str, by: str | None = None) -> Found:
    """By id or name, in any letter case, and masked or not."""
    folded = wanted.strip().casefold()
    if folded in ("unattributed", "(unattributed)", "(shared)", "(lakebill)"):
        status = folded.strip("()")
        return Found(STATUS, status, status)
    known: set[str] = set()
    for key in [parse_key(by)] if by else _SEARCHED:
        # Shapes can be millions, and have no other name than their id.
        wanted_ids = f"id = {literal(folded)}" if key.name == "shape" else "id NOTNULL"
        names = spend.db.sql(
            f"SELECT DISTINCT id, name FROM {spend.totals(key)} WHERE {wanted_ids}"
        )
        candidates = [Found(key, *row) for row in names.fetchall()]
        if matches := (
            [found for found in candidates if found.id == wanted]
            or [found for found in candidates if folded in _spellings(spend, found)]
        ):
            return _only(spend, wanted, matches)
        known |= {found.name for found in candidates}
    if spend.fetch(f"FROM {spend.rows('spend')} WHERE query_id = {literal(wanted)} LIMIT 1"):
        return Found(QUERY, wanted, wanted)
    close = get_close_matches(wanted, map(spend.shown, known))
    raise LakebillError(
        f"Nothing named {wanted!r} ran a query in {spend.period}. "
        + (f"Did you mean {' or '.join(map(repr, close))}? " if close else "")
        + "`lakebill top --by tile` lists the tiles."
    )


def _spellings(spend: Spend, found: Found) -> set[str]:
    names = (found.id, found.name, spend.shown(found.id), spend.shown(found.name))
    return {name.casefold() for name in (*names, found.id.rpartition(":")[2])}


def _only(spend: Spend, wanted: str, matches: list[Found]) -> Found:
    if len(matches) > 1:
        ids = sorted(spend.shown(found.id) for found in matches)[:_SHOWN_CHOICES]
        raise LakebillError(
            f"{len(matches)} of the {matches[0].key.noun}s are named {wanted!r}. "
            f"Give one's id: {', '.join(ids)}."
        )
    return matches[0]

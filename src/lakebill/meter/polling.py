"""Polling a coordinator that sends no events, and owning up to what polling missed."""

import dataclasses
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lakebill import history
from lakebill.connections.coordinator import Coordinator, QueryId
from lakebill.errors import LakebillError
from lakebill.files import replacing
from lakebill.ledger import Ledger
from lakebill.meter.journal import Tally, journal_of
from lakebill.meter.listing import Listed, fetch_query, list_queries
from lakebill.units import utc_now

# A query has its number a moment before it is listed.
_LISTING_DELAY_SECONDS = 1
_NUMBERS = 100_000  # after 99999, Trino's count starts again


@dataclass(frozen=True)
class Gap:
    """Queries that ended between two polls, and that the second could no longer see."""

    coordinator: str
    last_poll_at: datetime
    noticed_at: datetime
    missed_queries: int | None  # unknown when the coordinator restarted

    def __str__(self) -> str:
        when = f"between {self.last_poll_at:%F %T} and {self.noticed_at:%F %T} UTC"
        if self.missed_queries is None:
            return f"Gap: Trino restarted or forgot its queries {when}. Some may be missing."
        return (
            f"Gap: missed {self.missed_queries:,} of the queries {when}. Poll more often, raise "
            "query.max-history, or run `lakebill status` to check that none are hidden."
        )


class _Cursor(BaseModel):
    """What a poll saw, kept so that a collector that restarts knows what it missed."""

    polled_at: datetime
    ended: set[str]
    running: set[str]


def poll(coordinator: Coordinator, ledger: Ledger) -> tuple[Tally, Gap | None]:
    """Record the queries that have ended since the last poll."""
    path = journal_of(ledger) / f"poll-{coordinator.host}-{coordinator.port}.json"
    last = _load(path)
    listed = list_queries(coordinator)
    if last and _skipped(last, listed):
        time.sleep(_LISTING_DELAY_SECONDS)
        newest = max(query.query_id for query in listed)
        again = [query for query in list_queries(coordinator) if query.query_id <= newest]
        listed = list({query.query_id: query for query in (*listed, *again)}.values())
    now = _Cursor(
        polled_at=utc_now(),
        ended={query.query_id for query in listed if query.ended},
        running={query.query_id for query in listed if not query.ended},
    )

    tally = Tally()
    if new := sorted(now.ended - (last.ended if last else set())):
        documents = (fetch_query(coordinator, query_id) for query_id in new)
        tally.add(history.import_documents(ledger, filter(None, documents)))

    gap = None
    if last:
        expired = len(new) - tally.imported - tally.duplicates - tally.rejected
        vanished = len(last.running - now.running - now.ended)
        missed = None if _restarted(last, now) else _skipped(last, listed) + vanished + expired
        if missed != 0:
            gap = Gap(coordinator.address, last.polled_at, now.polled_at, missed)
            ledger.add("gaps", [dataclasses.asdict(gap)])
    for folder in (ledger.folder, path.parent):  # an idle Trino's first poll makes them
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(now.model_dump_json())
    return tally, gap


def _skipped(last: _Cursor, listed: Iterable[Listed]) -> int:
    """How many numbers Trino has given out since the last poll to queries that it does not list."""
    seen = _newest(last.ended | last.running)
    new = [
        query.query_id
        for query in listed
        if query.query_id > seen.get(QueryId.parse(query.query_id).series, "")
    ]
    given_out = sum(
        (_number(newest) - _number(seen.get(series))) % _NUMBERS or _NUMBERS
        for series, newest in _newest(new).items()
    )
    return given_out - len(new)


def _restarted(last: _Cursor, now: _Cursor) -> bool:
    """Whether the last poll's series has ended out of sight, so that its length is unknown."""
    if not (seen := last.ended | last.running):
        return False
    return QueryId.parse(max(seen)).series not in _newest(now.ended | now.running)


def _newest(query_ids: Iterable[str]) -> dict[str, str]:
    """Of each series. Ids begin with their time, so they sort in the order they were given out."""
    return {QueryId.parse(query_id).series: query_id for query_id in sorted(query_ids)}


def _number(query_id: str | None) -> int:
    return QueryId.parse(query_id).number if query_id else -1


def _load(path: Path) -> _Cursor | None:
    try:
        return _Cursor.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise LakebillError(f"{path} is damaged. Delete it to poll afresh.") from error

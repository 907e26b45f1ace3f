"""Moving what the receiver has journalled into the ledger.

A file is deleted only once its rows are on disk, and the ledger merges by id. So a crash at any
point loses nothing, and what is read again counts once.
"""

import json
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from google.protobuf.message import DecodeError

from lakebill import history
from lakebill.connections.trino import Trino
from lakebill.files import replacing
from lakebill.ledger import Ledger
from lakebill.meter.receiver import DRAFT_SUFFIX, EVENT_SUFFIX, TRACES_SUFFIX
from lakebill.meter.spans import read_batch
from lakebill.meter.tracing import Clues
from lakebill.settings import Settings
from lakebill.sqltext.secrets import remove_secrets
from lakebill.terminal import progress

_CLUES_FILE = "clues.json"
_FILES_AT_ONCE = 2_000
_ABANDONED_DRAFT_SECONDS = 3_600
_SPAN_DELAY_SECONDS = 6  # each node sends its spans every 5
_TRACES_TIMEOUT_SECONDS = 20
# Asked only of a lab: elsewhere it needs a grant, and the answer is never 0.
_COUNT_WORKERS = "SELECT count(*) FROM system.runtime.nodes WHERE NOT coordinator"


@dataclass
class Tally:
    """Queries, by what became of them."""

    imported: int = 0
    duplicates: int = 0
    rejected: int = 0

    def add(self, more: "history.Imported | Tally") -> None:
        self.imported += more.imported
        self.duplicates += more.duplicates
        self.rejected += more.rejected


def journal_of(ledger: Ledger) -> Path:
    return ledger.folder / "journal"


def settle(settings: Settings) -> Tally:
    """Bring the ledger up to date with what has been received for it."""
    return drain(Ledger(settings.ledger_dir))


def drain(ledger: Ledger) -> Tally:
    journal, tally = journal_of(ledger), Tally()
    if not journal.is_dir():
        return tally
    with FileLock(journal / ".lock"):
        for paths in _waiting(journal, EVENT_SUFFIX):
            tally.add(_settle_events(ledger, paths))
        for paths in _waiting(journal, TRACES_SUFFIX):
            _settle_traces(ledger, paths)
        for draft in journal.glob(f"[0-9]*{DRAFT_SUFFIX}"):
            begun_at_seconds = int(draft.name.partition("-")[0]) / 1e9
            if begun_at_seconds < time.time() - _ABANDONED_DRAFT_SECONDS:
                draft.unlink()
    return tally


def await_requests(settings: Settings) -> bool:
    """Wait until the ledger has the traced requests of every query that has ended.

    False if nothing collects this Trino's traces, or if they did not come.
    """
    ledger = Ledger(settings.ledger_dir)
    home = Ledger(settings.collector_ledger or ledger.folder)
    clues_path = journal_of(home) / _CLUES_FILE
    if not (settings.collector_ledger or clues_path.exists()):
        return False
    trino = Trino(settings)
    if not settings.collector_ledger or trino.run(_COUNT_WORKERS).rows != [(0,)]:
        time.sleep(_SPAN_DELAY_SECONDS)  # for the workers' spans
    # The coordinator's leave in the order that they end, so a new query's comes after them all.
    marker = trino.run("SELECT 'traces up to here'").query_id
    deadline = time.monotonic() + _TRACES_TIMEOUT_SECONDS
    while True:
        drain(home)
        if Clues.load(clues_path).has_seen(marker):
            break
        if time.monotonic() > deadline:
            progress(f"Trino's traces did not reach {journal_of(home)}. Is the collector running?")
            return False
        time.sleep(0.25)
    if home.folder.resolve() != ledger.folder.resolve():
        _copy_traced_requests(home, ledger)
    return True


def _waiting(journal: Path, suffix: str) -> Iterator[list[Path]]:
    paths = sorted(journal.glob(f"[0-9]*{suffix}"))
    for start in range(0, len(paths), _FILES_AT_ONCE):
        yield paths[start : start + _FILES_AT_ONCE]


def _settle_events(ledger: Ledger, paths: Sequence[Path]) -> history.Imported:
    imported = history.import_documents(ledger, (path.read_bytes() for path in paths))
    for rejection in imported.rejections:
        # It was acknowledged, so it is kept: a later release may be able to read it.
        path = paths[rejection.line - 1]
        with replacing(kept := path.with_name(f"rejected-{path.name}")) as draft:
            draft.write_text(_scrubbed(path.read_text()))
        progress(f"An event is not in the ledger, but in {kept}: {rejection.reason}")
    for path in paths:
        path.unlink()
    return imported


def _scrubbed(document: str) -> str:
    """Each string by itself and decoded, since JSON's escapes would hide a secret."""
    parts = re.split(r'("(?:[^"\\]++|\\.)*+")', document)
    texts = [json.loads(part).encode(errors="replace").decode() for part in parts[1::2]]
    parts[1::2] = map(json.dumps, remove_secrets(texts))
    return "".join(parts)


def _settle_traces(ledger: Ledger, paths: Sequence[Path]) -> None:
    batches = []
    for path in paths:
        try:
            batches.append(read_batch(path.read_bytes()))
        except (DecodeError, ValueError):
            progress(f"Dropped {path.name}, which is not a batch of OpenTelemetry spans.")
    clues_path = journal_of(ledger) / _CLUES_FILE
    clues = Clues.load(clues_path)
    if rows := clues.add(batches):
        ledger.add("requests", rows)
    clues.save(clues_path)
    for path in paths:
        path.unlink()


def _copy_traced_requests(home: Ledger, ledger: Ledger) -> None:
    """A lab traces into its own ledger. Another one takes what happened during its runs."""
    theirs, db = ledger.connect(), home.connect()
    db.register("their_runs", theirs.table("runs").to_arrow_table())
    in_runs = theirs.sql("SELECT query_id FROM queries WHERE run_id IS NOT NULL")
    db.register("their_queries", in_runs.to_arrow_table())
    during_runs = db.sql("""
        FROM requests WHERE meter = 'trace' AND (query_id IN (FROM their_queries) OR EXISTS (
            FROM their_runs
            WHERE made_at BETWEEN started_at AND started_at + to_seconds(wall_seconds)
        ))""")
    ledger.merge("requests", db, during_runs)

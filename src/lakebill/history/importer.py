"""Importing files, folders and documents in memory."""

import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from lakebill.errors import LakebillError
from lakebill.history import batches
from lakebill.history.batches import Batch
from lakebill.history.outcome import Imported
from lakebill.history.reader import IN_MEMORY, Reader
from lakebill.history.rounds import Rounds
from lakebill.history.staging import Staging
from lakebill.ledger import Ledger

MAX_LISTED_REJECTIONS = 1000


def import_paths(ledger: Ledger, paths: Iterable[Path]) -> Imported:
    """Import files, and all that is under folders. Bad records are counted, never raised."""
    found = [file for path in paths for file in _files(path, ledger)]
    outcome = Imported(max_listed=MAX_LISTED_REJECTIONS)
    reader = Reader(outcome)
    incoming = (batch for path, named in found for batch in reader.file(path, named=named))
    _load(ledger, incoming, reader, outcome)
    return outcome


def import_documents(ledger: Ledger, documents: Iterable[bytes | str]) -> Imported:
    """Import JSON texts of any known formats."""
    outcome = Imported()
    reader = Reader(outcome)
    texts = ((IN_MEMORY, place, 1, text) for place, text in enumerate(documents, start=1))
    _load(ledger, reader.texts(texts), reader, outcome)
    return outcome


def _load(ledger: Ledger, incoming: Iterable[Batch], reader: Reader, outcome: Imported) -> None:
    remaining = batches.gathered(incoming)
    if first := next(remaining, None):
        outcome.recognised = True
        with ledger.writing() as writer:
            staging, rounds = Staging(writer, outcome), Rounds(writer.db)
            while first:
                staging.add(rounds.take(chain([first], remaining)))
                # A line that DuckDB faults may be blank, of another format, or only oddly spelt.
                staging.add(reader.texts(staging.take_faulty("document")))
                for fault in staging.take_faulty("problem"):
                    reader.reject(*fault)
                rounds.note_overlap(staging.merge())
                first = next(remaining, None)
    outcome.rejections.sort()


def _files(path: Path, ledger: Ledger) -> list[tuple[Path, bool]]:
    """Each file, and whether it was named. Hidden files and the ledger's own are left out."""
    if path.is_file():
        return [(path, True)]
    if not path.is_dir():
        problem = "is not a file or a folder" if path.exists() else "does not exist"
        raise LakebillError(f"{path} {problem}. Name files of query history, or their folder.")
    files = []
    for folder, subfolders, names in os.walk(path, onerror=_refuse):
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not name.startswith(".") and Path(folder, name).resolve() != ledger.folder.resolve()
        )
        files += [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
    return [(file, False) for file in files if file.is_file()]


def _refuse(error: OSError) -> None:
    raise LakebillError(f"Cannot list {error.filename}: {error.strerror}.") from error

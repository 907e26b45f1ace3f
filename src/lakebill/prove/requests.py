"""Each side's object-store requests, from Trino's traces."""

from dataclasses import replace

from lakebill.prove.result import Proof, Side
from lakebill.settings import Settings

_COUNTING = (
    "SELECT coalesce(sum(requests), 0) FROM requests WHERE meter = 'trace' AND query_id IN ?"
)


def with_requests(settings: Settings, proof: Proof) -> Proof:
    """It waits for the traces, which Trino sends every 5 s. With no collector, it has none."""
    from lakebill import meter  # a second of imports, which the verdict need not wait for
    from lakebill.ledger import Ledger

    if not (proof.before.query_ids and meter.await_requests(settings)):
        return proof
    db = Ledger(settings.collector_ledger or settings.ledger_dir).connect()

    def counted(side: Side) -> Side:
        [(requests,)] = db.execute(_COUNTING, [list(side.query_ids)]).fetchall()
        # Bytes came from somewhere: this Trino's spans are sampled, or its cache answered.
        return replace(side, requests=requests if requests or not side.scanned_bytes else None)

    return replace(proof, before=counted(proof.before), after=counted(proof.after))

"""A table that keeps much for old snapshots alone, and that nothing is seen to expire."""

import re
from collections import Counter
from collections.abc import Iterator

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Direct, Draft
from lakebill.advice.holdings import require_audit
from lakebill.connections.trino import quote_table
from lakebill.units import MIB, format_bytes

MIN_SHARE_OF_CURRENT = 0.5
MIN_BYTES = MIB


def unexpired_snapshots(estate: Estate) -> Iterator[Draft]:
    audited = require_audit(estate)
    current_bytes = Counter[str]()
    for held in audited:
        current_bytes[held.name] += held.size_bytes if held.object_class == "current" else 0
    # What a table keeps after an expiry is its owner's choice.
    texts = (shape.sql.lower() for shape in estate.shapes if shape.sql)
    expired = {
        word for sql in texts if "expire_snapshots" in sql for word in re.findall(r"\w+", sql)
    }
    for held in audited:
        floor_bytes = max(MIN_SHARE_OF_CURRENT * current_bytes[held.name], MIN_BYTES)
        is_large = held.object_class == "history" and held.size_bytes >= floor_bytes
        if is_large and held.name.rpartition(".")[2] not in expired:
            table = quote_table(held.namespace or "", held.table_name or "")
            yield Draft(
                subject=f"table {held.name}",
                summary="Old snapshots keep files that it no longer reads.",
                evidence=[
                    f"Measured by the audit of {held.audited_at:%Y-%m-%d}: "
                    f"{format_bytes(held.size_bytes)} of history, beside "
                    f"{format_bytes(current_bytes[held.name])} of current data.",
                    "No query expires its snapshots. The saving assumes that all the old ones go.",
                ],
                steps=[
                    "See what an age would free: `lakebill storage --expire-after 7d`.",
                    f"Schedule: ALTER TABLE {table} EXECUTE "
                    "expire_snapshots(retention_threshold => '7d')",
                ],
                gives_up="Time travel and rollback to before that age.",
                effects=[Direct(f"history of {held.name}", held.monthly_cost(estate))],
            )

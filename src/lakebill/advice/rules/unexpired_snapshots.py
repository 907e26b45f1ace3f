"""A table that keeps much for old snapshots alone, and that nothing is seen to expire."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Direct, Draft
from lakebill.advice.holdings import require_audit
from lakebill.advice.usage.names import without_catalog, words_in
from lakebill.connections.trino import quote_table
from lakebill.pricing.month import DAYS_OF_WORK
from lakebill.units import MIB, format_bytes

MIN_SHARE_OF_CURRENT = 0.5
MIN_BYTES = MIB
KEPT_DAYS = 7  # the least that Trino allows by default


def unexpired_snapshots(estate: Estate) -> Iterator[Draft]:
    audited = require_audit(estate)
    current_bytes = Counter[str]()
    for held in audited:
        current_bytes[held.name] += held.size_bytes if held.object_class == "current" else 0
    # What a table keeps after an expiry is its owner's choice.
    texts = (shape.sql.lower() for shape in estate.shapes if shape.sql)
    expired = {word for sql in texts if "expire_snapshots" in sql for word in words_in(sql)}
    rewrites: dict[str, float] = defaultdict(float)  # within the days that an expiry keeps
    for table, writers in estate.writers.items():
        runs = (
            s.runs_per_month for s in writers if s.statement_type in ("create_table_as", "other")
        )
        rewrites[without_catalog(table)] += sum(runs) * KEPT_DAYS / DAYS_OF_WORK
    for held in audited:
        old_bytes = held.size_bytes - round(rewrites[held.name] * current_bytes[held.name])
        floor_bytes = max(MIN_SHARE_OF_CURRENT * current_bytes[held.name], MIN_BYTES)
        is_large = held.object_class == "history" and old_bytes >= floor_bytes
        if is_large and held.name.rpartition(".")[2] not in expired:
            table = quote_table(held.namespace or "", held.table_name or "")
            saving = replace(held, size_bytes=old_bytes).monthly_cost(estate)
            yield Draft(
                subject=f"table {held.name}",
                summary="Old snapshots keep files that it no longer reads.",
                evidence=[
                    f"Measured by the audit of {held.audited_at:%Y-%m-%d}: "
                    f"{format_bytes(held.size_bytes)} of history, beside "
                    f"{format_bytes(current_bytes[held.name])} of current data.",
                    f"No query expires its snapshots. Assumed: {format_bytes(old_bytes)} can go, "
                    f"which is all but what its rewrites leave in {KEPT_DAYS} days.",
                ],
                steps=[
                    f"See what can go today: `lakebill storage --expire-after {KEPT_DAYS}d`.",
                    f"Schedule: ALTER TABLE {table} EXECUTE "
                    f"expire_snapshots(retention_threshold => '{KEPT_DAYS}d')",
                ],
                gives_up="Time travel and rollback to before that age.",
                effects=[Direct(f"history of {held.name}", saving)],
            )

"""What the workload's storage audit found, priced."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from lakebill.advice.estate import Estate, MissingInputError
from lakebill.pricing.sql import statement


@dataclass(frozen=True)
class Held:
    object_class: str
    namespace: str | None
    table_name: str | None
    tier: str | None
    objects: int
    size_bytes: int
    audited_at: datetime

    @property
    def name(self) -> str:
        """As an audit knows a table: without its catalog."""
        return ".".join(filter(None, (self.namespace, self.table_name))).lower()

    def monthly_cost(self, estate: Estate) -> Decimal:
        return estate.storage_cost(self.size_bytes, self.objects, self.tier, self.object_class)


def holdings(estate: Estate) -> list[Held]:
    """Largest first, and none if there has been no audit."""
    month = estate.workload.month
    rows = estate.db.execute(
        f"""SELECT class, namespace, table_name, tier, objects, size_bytes, audited_at
        FROM ({statement("audited")}) WHERE size_bytes > 0 ORDER BY size_bytes DESC, table_name""",
        {"audit": month.audit_id if month else "latest"},
    )
    return [Held(*row) for row in rows.fetchall()]


def require_audit(estate: Estate) -> list[Held]:
    if held := estate.shared(holdings):
        return held
    raise MissingInputError("it needs a storage audit, which `lakebill storage` makes")

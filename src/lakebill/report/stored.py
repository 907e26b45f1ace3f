"""What is stored, by class of object."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from lakebill.pricing.stored import Inventory, read_inventory
from lakebill.report.month import LeftOutError, Month
from lakebill.storage.result import WAYS_OUT


@dataclass(frozen=True)
class Held:
    name: str
    size_bytes: int | None  # measured; None where the store would not list it
    bytes_after: int | None  # in the last scenario, if its audit is another and lists the class
    cost: Decimal | None
    way_out: str


@dataclass(frozen=True)
class Stored:
    audited_at: datetime
    classes: list[Held]


def storage_by_class(month: Month) -> Stored:
    audits = [scenario.month.audit_id or "latest" for scenario in month.scenarios] or ["latest"]
    db = month.ledger.connect()
    first, last = (read_inventory(db, audits[at]) for at in (0, -1))
    if first is None:
        raise LeftOutError("The ledger has no storage audit. `lakebill storage` makes one.")
    after = _sizes(last) if last and last != first else None
    unlisted = last.unmeasured if last else ()

    def held(name: str, size_bytes: int | None) -> Held:
        # A class's early deletions and retrievals are lines named after it.
        cost = month.cost_of(
            lambda line: line.driver == "storage" and line.name.split(",")[0] == name
        )
        bytes_after = None if after is None or name in unlisted else after[name]
        return Held(name, size_bytes, bytes_after, cost or None, WAYS_OUT.get(name, ""))

    sizes = [*_sizes(first).most_common(), *((name, None) for name in first.unmeasured)]
    return Stored(first.audited_at, [held(*size) for size in sizes])


def _sizes(inventory: Inventory) -> Counter[str]:
    sizes = Counter[str]()
    for holding in inventory.holdings:
        sizes[holding.object_class] += holding.size_bytes
    return sizes

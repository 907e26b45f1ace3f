"""Bytes at rest: an audit's classes of object, priced by tier."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

import duckdb

from lakebill.errors import LakebillError
from lakebill.pricing.bill import Basis, Metered, Usage
from lakebill.pricing.plan import Placement, Plan
from lakebill.pricing.prices import Sku
from lakebill.pricing.sql import statement
from lakebill.pricing.workload import Period
from lakebill.units import GIB, format_bytes


class Holding(NamedTuple):
    object_class: str
    tier: str | None
    objects: int
    size_bytes: int


@dataclass(frozen=True)
class Inventory:
    audited_at: datetime
    holdings: list[Holding]
    scale: Decimal = Decimal(1)
    unmeasured: Sequence[str] = ()  # classes that the store would not list

    @property
    def live_gib(self) -> Decimal:
        live = sum(held.size_bytes for held in self.holdings if held.object_class == "current")
        return live * self.scale / GIB


def read_inventory(
    db: duckdb.DuckDBPyConnection, audit: str, scale: Decimal = Decimal(1)
) -> Inventory | None:
    """One audit by id, or each prefix's "first" or "latest". None if there has been none."""
    rows = db.execute(
        statement("inventory", audited=statement("audited")), {"audit": audit}
    ).fetchall()
    if rows:
        holdings = [Holding(*row[1:5]) for row in rows if row[4] is not None]
        unmeasured = [row[1] for row in rows if row[5]]
        return Inventory(max(row[0] for row in rows), holdings, scale, unmeasured)
    if audit not in ("first", "latest"):
        raise LakebillError(f"The ledger has no storage audit {audit!r}. Use first or latest.")
    return None


def meter_storage(inventory: Inventory | None, periods: Sequence[Period], plan: Plan) -> Metered:
    if inventory is None:
        return Metered(gaps=["Storage, since no audit covers it. `lakebill storage` makes one."])
    store = plan.store
    metered = Metered(
        notes=[f"Assumed: storage stays as audited at {inventory.audited_at:%Y-%m-%d %H:%M}."]
    )
    if store.bytes == "logical":
        metered.notes.append(
            f"Assumed: {plan.conversion.logical_per_physical} logical bytes for each one stored "
            "(conversion.logical_per_physical)."
        )
    elsewhere = set()
    for held in inventory.holdings:
        if store.classes is None or held.object_class in store.classes:
            _meter_holding(held, inventory.scale, periods, plan, metered)
        else:
            elsewhere.add(held.object_class)
    if store.classes is None:
        metered.gaps += [
            f"Storage classed {name}, which the store would not list. `lakebill storage` says why."
            for name in inventory.unmeasured
        ]
    if elsewhere:
        classes = ", ".join(sorted(elsewhere))
        metered.gaps.append(f"Objects classed {classes}, which {store.id} does not bill.")
    return metered


def _meter_holding(
    held: Holding, scale: Decimal, periods: Sequence[Period], plan: Plan, metered: Metered
) -> None:
    store, name = plan.store, held.object_class
    placement = plan.placement.get(name, Placement())
    # Every store calls its default STANDARD through the S3 API, and a warehouse has its own.
    is_default = held.tier in (None, "STANDARD") or store.classes is not None
    tier_name = placement.tier or (next(iter(store.tiers)) if is_default else held.tier)
    if tier_name not in store.tiers:
        if placement.tier:
            raise LakebillError(
                f"placement.{name}.tier is {tier_name}, but the store of the plan {plan.name} "
                f"has only {', '.join(store.tiers)}."
            )
        metered.gaps.append(
            f"{format_bytes(held.size_bytes)} of {name} in {tier_name}, a tier with no price."
        )
        return
    tier, sku_id = store.tiers[tier_name], f"{store.id}/{tier_name}"

    def use(sku: Sku, name: str, size_bytes: Decimal, basis: Basis) -> None:
        a_month = size_bytes / sku.price.unit_size
        metered.usage += [Usage(sku, p, name, a_month * p.months, basis) for p in periods]

    size_bytes = held.size_bytes * scale
    if store.bytes == "logical":
        size_bytes *= plan.conversion.logical_per_physical
    # A floor: the audit keeps totals, so large objects hide small ones.
    billed_bytes = max(size_bytes, Decimal(held.objects * tier.minimum_object_bytes))
    at_rest = Sku(sku_id, "storage", store.service, tier.price)
    use(at_rest, name, billed_bytes, "modelled")

    if placement.kept_days is None:
        if tier.minimum_days:
            metered.notes.append(
                f"Assumed: {name} stays in {tier_name} for its {tier.minimum_days}-day minimum "
                f"(placement.{name}.kept_days)."
            )
    elif placement.kept_days < tier.minimum_days:
        unused_days = tier.minimum_days - placement.kept_days
        early_bytes = billed_bytes * unused_days / placement.kept_days
        use(at_rest, f"{name}, deleted early", early_bytes, "assumed")

    if tier.retrieval and placement.reads_per_month is None:
        metered.gaps.append(
            f"Retrieval of {name} from {tier_name}. Set placement.{name}.reads_per_month."
        )
    elif tier.retrieval and placement.reads_per_month:
        retrieval = Sku(f"{sku_id}-retrieval", "storage", store.service, tier.retrieval)
        use(retrieval, f"{name}, retrieved", size_bytes * placement.reads_per_month, "assumed")

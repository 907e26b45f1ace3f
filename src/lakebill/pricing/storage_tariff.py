"""What a month costs of each holding that a storage audit found."""

from dataclasses import replace
from decimal import Decimal

from lakebill.pricing import stored
from lakebill.pricing.bill import charge, total_cost
from lakebill.pricing.plan import Plan
from lakebill.pricing.workload import Period, calendar_month
from lakebill.storage.result import Audit, Holding, Tariff, grouped, total


def storage_tariff(audit: Audit, plan: Plan) -> Tariff:
    """Price a month of each class and tier on one bill, then share each line out by bytes."""
    month = Period.between(*calendar_month(audit.audited_at))
    groups = grouped(audit.holdings, lambda holding: (holding.class_name, holding.tier))
    amounts = {key: total(holdings) for key, holdings in groups.items()}
    usage = []
    for key, amount in amounts.items():
        held = stored.Inventory(
            audit.audited_at, [stored.Holding(*key, amount.objects, amount.bytes)]
        )
        usage += [replace(u, name=str(key)) for u in stored.meter_storage(held, month, plan).usage]
    lines = charge(usage, plan)
    per_byte = {
        key: total_cost(line for line in lines if line.name == str(key)) / (amount.bytes or 1)
        for key, amount in amounts.items()
        if any(use.name == str(key) for use in usage)
    }

    def monthly_cost(holding: Holding) -> Decimal | None:
        rate = per_byte.get((holding.class_name, holding.tier))
        return None if rate is None else round(rate * holding.amount.bytes, 12)

    return Tariff(plan.name, plan.currency, monthly_cost)

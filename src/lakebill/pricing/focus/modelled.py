"""A modelled bill as FOCUS rows, under a billing account that no invoice has."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from lakebill import duck
from lakebill.pricing.bill import Bill, Line, cost_of, total_cost
from lakebill.pricing.focus.dataset import COLUMNS, TEXT, as_texts, tags_json, write_dataset
from lakebill.pricing.plan import Plan
from lakebill.pricing.shapes import Cluster
from lakebill.pricing.workload import calendar_month

Row = dict[str, object]

_COLUMNS = """
    BilledCost BillingAccountId BillingAccountName BillingCurrency BillingPeriodEnd
    BillingPeriodStart ChargeCategory ChargeClass ChargeDescription ChargeFrequency
    ChargePeriodEnd ChargePeriodStart CommitmentDiscountCategory CommitmentDiscountId
    CommitmentDiscountName CommitmentDiscountQuantity CommitmentDiscountStatus
    CommitmentDiscountType CommitmentDiscountUnit ConsumedQuantity ConsumedUnit ContractedCost
    ContractedUnitPrice EffectiveCost HostProviderName InvoiceId InvoiceIssuerName ListCost
    ListUnitPrice PricingCategory PricingCurrency PricingCurrencyContractedUnitPrice
    PricingCurrencyEffectiveCost PricingCurrencyListUnitPrice PricingQuantity PricingUnit RegionId
    RegionName ResourceId ResourceName ResourceType ServiceCategory ServiceName
    ServiceProviderName ServiceSubcategory SkuId SkuMeter SkuPriceDetails SkuPriceId Tags
    x_Basis x_Driver x_Idle x_Modelled x_Name x_Plan x_Scenario"""
_TYPES = COLUMNS | {"x_Idle": "BOOLEAN", "x_Modelled": "BOOLEAN"}


def write_focus(bill: Bill, path: Path, scenario: str = "observed") -> None:
    """One scenario under one plan, as CSV or Parquet by the file's suffix."""
    names = _COLUMNS.split()
    casts = ", ".join(f"{name}::{_TYPES.get(name, TEXT)} AS {name}" for name in names)
    db = duck.connect()
    db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    write_dataset(db.from_arrow(as_texts([*_rows(bill, scenario)], names)).select(casts), path)


def _rows(bill: Bill, scenario: str) -> Iterator[Row]:
    plan = bill.plan
    account: Row = {
        "BillingAccountId": f"lakebill-model/{plan.name}/{scenario}",
        "BillingAccountName": f"Modelled, not an invoice: {scenario} on {plan.name}",
        "BillingCurrency": plan.currency,
        "x_Modelled": True,
        "x_Plan": plan.name,
        "x_Scenario": scenario,
    }
    covered = defaultdict(list)
    for line in bill.lines:
        row = account | _usage(line, plan)
        if line.sku.commitment:
            covered[line.sku.id, line.period].append(line)
            row |= _commitment(line) | _covered(line)
        yield row
    for lines in covered.values():
        quantity = Decimal(sum(line.quantity for line in lines))
        whole = replace(
            lines[0],
            name=f"{lines[0].sku.commitment} commitment",
            quantity=quantity,
            cost=total_cost(lines),
            tags={"owner": plan.idle_owner},
            idle=False,
        )
        yield account | _usage(whole, plan) | _commitment(whole) | _PURCHASE


def _usage(line: Line, plan: Plan) -> Row:
    sku, price, service = line.sku, line.sku.price, line.sku.service
    month_start, month_end = calendar_month(line.period.start)
    category, subcategory = _category(line, plan)
    rate = plan.exchanged(Decimal(1), price.currency)
    return {
        "BillingPeriodStart": month_start,
        "BillingPeriodEnd": month_end,
        "ChargePeriodStart": line.period.start,
        "ChargePeriodEnd": line.period.end,
        "ChargeCategory": "Usage",
        "ChargeFrequency": "Usage-Based",
        "ChargeDescription": f"{line.driver}: {line.name}",
        "BilledCost": line.cost,
        "EffectiveCost": line.cost,
        "ListCost": cost_of(line.quantity, line.list_price),
        "ContractedCost": cost_of(line.quantity, line.contracted_price),
        "ListUnitPrice": line.list_price,
        "ContractedUnitPrice": line.contracted_price,
        "PricingCurrency": price.currency,
        "PricingCurrencyEffectiveCost": line.cost / rate,
        "PricingCurrencyListUnitPrice": line.list_price / rate,
        "PricingCurrencyContractedUnitPrice": line.contracted_price / rate,
        "PricingCategory": "Standard",
        "PricingQuantity": line.quantity,
        "PricingUnit": line.unit,
        "ConsumedQuantity": line.quantity,
        "ConsumedUnit": line.unit,
        "InvoiceIssuerName": service.provider,
        "ServiceProviderName": service.provider,
        "HostProviderName": service.host or service.provider,
        "ServiceName": service.name,
        "ServiceCategory": category,
        "ServiceSubcategory": subcategory,
        "RegionId": service.region,
        "RegionName": service.region,
        "ResourceId": f"{line.driver}/{line.name}",
        "ResourceName": line.name,
        "ResourceType": "Idle Capacity" if line.idle else "Workload",
        "SkuId": sku.id,
        "SkuMeter": line.driver.capitalize(),
        "SkuPriceId": f"{sku.id}/{sku.commitment or f'band-{line.band + 1}'}",
        "SkuPriceDetails": tags_json({"x_Source": price.source, "x_Date": str(price.date)}),
        "Tags": tags_json(line.tags),
        "x_Basis": line.basis,
        "x_Driver": line.driver,
        "x_Idle": line.idle,
        "x_Name": line.name,
    }


def _category(line: Line, plan: Plan) -> tuple[str, str]:
    """A provider files all that a service charges for under that service's one category."""
    if line.sku.service.name != plan.service.name:
        return "Storage", "Object Storage"
    if isinstance(plan.compute, Cluster):
        return "Compute", "Containers"
    if plan.store.classes is not None:  # it keeps its own tables
        return "Databases", "Data Warehouses"
    return "Analytics", "Analytics Platforms"


def _commitment(line: Line) -> Row:
    return {
        "CommitmentDiscountId": f"{line.sku.id}/{line.sku.commitment}",
        "CommitmentDiscountName": line.sku.commitment,
        "CommitmentDiscountCategory": "Usage",
        "CommitmentDiscountType": "Baseline Commitment",
        "CommitmentDiscountQuantity": line.quantity,
        "CommitmentDiscountUnit": line.unit,
    }


def _covered(line: Line) -> Row:
    """Usage that a commitment covers is billed on the purchase, and has its effect here."""
    row: Row = {"BilledCost": Decimal(0), "PricingCategory": "Committed"}
    if line.idle:
        unused = {"CommitmentDiscountStatus": "Unused", "ConsumedQuantity": None}
        return row | unused | {"ConsumedUnit": None}
    return row | {"CommitmentDiscountStatus": "Used"}


_PURCHASE: Row = {
    "ChargeCategory": "Purchase",
    "ChargeFrequency": "Recurring",
    "EffectiveCost": Decimal(0),
    "PricingCurrencyEffectiveCost": Decimal(0),
    "ConsumedQuantity": None,
    "ConsumedUnit": None,
    "ResourceType": "Commitment",
}

"""The columns of FOCUS 1.4 Cost and Usage, and its two file formats."""

import json
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb

from lakebill.errors import LakebillError
from lakebill.files import replacing
from lakebill.ledger import disk

DECIMAL, TIME, TEXT = "DECIMAL(38,18)", "TIMESTAMP", "VARCHAR"

COSTS = ("BilledCost", "EffectiveCost", "ListCost", "ContractedCost")
# These divide when a charge is split. Unit prices do not.
AMOUNTS = (
    *COSTS,
    *("PricingCurrencyEffectiveCost", "PricingQuantity", "ConsumedQuantity"),
    "CommitmentDiscountQuantity",
)
_UNIT_PRICES = """ListUnitPrice ContractedUnitPrice
    PricingCurrencyListUnitPrice PricingCurrencyContractedUnitPrice"""
_TIMES = "BillingPeriodStart BillingPeriodEnd ChargePeriodStart ChargePeriodEnd"
_TEXTS = """
    AllocatedMethodDetails AllocatedMethodId AllocatedResourceId AllocatedResourceName
    AllocatedTags AvailabilityZone BillingAccountId BillingAccountName BillingAccountType
    BillingCurrency CapacityReservationId CapacityReservationStatus ChargeCategory ChargeClass
    ChargeDescription ChargeFrequency CommitmentDiscountCategory CommitmentDiscountId
    CommitmentDiscountName CommitmentDiscountStatus CommitmentDiscountType CommitmentDiscountUnit
    CommitmentProgramEligibilityDetails ConsumedUnit ContractApplied HostProviderName
    InvoiceDetailId InvoiceId InvoiceIssuerName PricingCategory PricingCurrency PricingUnit
    RegionId RegionName ResourceId ResourceName ResourceType ServiceCategory ServiceName
    ServiceProviderName ServiceSubcategory SkuId SkuMeter SkuPriceDetails SkuPriceId SubAccountId
    SubAccountName SubAccountType Tags"""

COLUMNS = (
    dict.fromkeys([*AMOUNTS, *_UNIT_PRICES.split()], DECIMAL)
    | dict.fromkeys(_TIMES.split(), TIME)
    | dict.fromkeys(_TEXTS.split(), TEXT)
)

_ALLOWED = {
    "CapacityReservationStatus": "Used, Unused",
    "ChargeCategory": "Usage, Purchase, Tax, Credit, Adjustment",
    "ChargeClass": "Correction",
    "ChargeFrequency": "One-Time, Recurring, Usage-Based",
    "CommitmentDiscountCategory": "Spend, Usage",
    "CommitmentDiscountStatus": "Used, Unused",
    "PricingCategory": "Standard, Dynamic, Committed, Other",
    "ServiceCategory": "AI and Machine Learning, Analytics, Business Applications, Compute, "
    "Databases, Developer Tools, Multicloud, Identity, Integration, Internet of Things, "
    "Management and Governance, Media, Migration, Mobile, Networking, Security, Storage, Web, "
    "Other",
}


def as_specified(name: str, text: str) -> str:
    """SQL for a column's text in the specification's type and letter case."""
    if name in _ALLOWED:
        cases = (f"WHEN '{value.lower()}' THEN '{value}'" for value in _ALLOWED[name].split(", "))
        return f"CASE lower({text}) {' '.join(cases)} ELSE {text} END"
    if name in ("BillingCurrency", "PricingCurrency"):
        return f"upper({text})"
    kind = COLUMNS.get(name, TEXT)
    return f"{text}::TIMESTAMPTZ::{TIME}" if kind == TIME else f"{text}::{kind}"


def check_destination(path: Path, read_from: Sequence[Path] = ()) -> None:
    if any(given.resolve() in (path.resolve(), path.resolve().parent) for given in read_from):
        raise LakebillError(f"{path} would replace or join the bill being read. Name another file.")
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise LakebillError(f"Cannot tell the format of {path}. End it with .csv or .parquet.")


def write_dataset(rows: duckdb.DuckDBPyRelation, path: Path) -> None:
    """The specification's columns in alphabetical order, and then the custom ones."""
    check_destination(path)
    as_csv = path.suffix.lower() == ".csv"
    types = dict(zip(rows.columns, map(str, rows.types), strict=True))
    names = sorted(types, key=lambda name: (name not in COLUMNS, name))
    spell = _in_csv if as_csv else _in_parquet
    columns = ", ".join(f"{spell(quoted(name), types[name])} AS {quoted(name)}" for name in names)
    with replacing(path) as draft:
        try:
            if as_csv:
                rows.select(columns).write_csv(str(draft), header=True)
            else:
                rows.select(columns).write_parquet(str(draft), compression="zstd")
        except duckdb.IOException as error:
            raise LakebillError(f"Cannot write {path}: {disk.cause(error)}.") from error


def as_texts(rows: Sequence[Mapping[str, object]], names: Sequence[str]) -> Any:
    """An Arrow table of text, which carries decimals of any length into SQL unchanged."""
    import pyarrow

    def text(value: object) -> str | None:
        return None if value is None else format(value, "f" if isinstance(value, Decimal) else "")

    return pyarrow.table(
        {name: pyarrow.array([text(row.get(name)) for row in rows], "string") for name in names}
    )


def tags_json(tags: Mapping[str, str]) -> str | None:
    return json.dumps(dict(tags), sort_keys=True, ensure_ascii=False) if tags else None


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _in_csv(column: str, kind: str) -> str:
    if kind == TIME:
        return f"strftime({column}, '%Y-%m-%dT%H:%M:%SZ')"
    if kind == DECIMAL:  # 6.0 and not 6, which readers take for a column of integers
        return f"rtrim({column}::VARCHAR, '0') || if({column} = trunc({column}), '0', '')"
    if kind == TEXT:  # a spreadsheet would run these as formulas, though not a plain number
        is_formula = f"regexp_matches({column}, '^[=+@\\t\\r-]')"
        return (
            f"if({is_formula} AND try_cast({column} AS DOUBLE) IS NULL, '''' || {column}, {column})"
        )
    return column


def _in_parquet(column: str, kind: str) -> str:
    return f"{column}::TIMESTAMPTZ" if kind == TIME else column

"""A real bill, from a provider's FOCUS export or an invoice total, as rows in 1.4's columns."""

import csv
import glob
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path

import duckdb

from lakebill.errors import LakebillError
from lakebill.exports import Export, fold, read_rows
from lakebill.ledger.parquet import literal
from lakebill.pricing.bill import Bill
from lakebill.pricing.focus.dataset import (
    COLUMNS,
    COSTS,
    DECIMAL,
    TEXT,
    TIME,
    as_specified,
    as_texts,
    quoted,
)
from lakebill.pricing.sql import statement

REQUIRED = (
    *("BilledCost", "BillingCurrency", "ChargeCategory"),
    *("ChargePeriodStart", "ChargePeriodEnd", "ServiceName"),
)
_BY_FOLDED_NAME = {fold(name): name for name in (*COLUMNS, "ProviderName", "PublisherName")}
_SUFFIXES = (".csv", ".csv.gz", ".parquet")
_BATCH_ROWS = 10_000


@dataclass(frozen=True)
class Charges:
    """A bill's rows that are allocated alike."""

    service: str | None
    unit: str | None
    category: str
    is_split: bool  # by the provider, or by an earlier allocation
    start: datetime
    end: datetime
    currency: str
    rows: int
    billed_cost: Decimal
    effective_cost: Decimal
    list_cost: Decimal


@dataclass(frozen=True)
class RealBill:
    db: duckdb.DuckDBPyConnection  # with the view `charges`
    charges: list[Charges]
    is_total: bool = False


def read_bill(db: duckdb.DuckDBPyConnection, paths: Iterable[Path]) -> RealBill:
    """FOCUS 1.0 or later: CSV, gzipped CSV and Parquet files, and folders of them."""
    files = dict.fromkeys(file.resolve() for path in paths for file in _files(path))
    return _bill(db, [_rows(db, file, f"file_{number}") for number, file in enumerate(files)])


def invoice_total(db: duckdb.DuckDBPyConnection, total: Decimal, bill: Bill) -> RealBill:
    """One charge that stands for a whole invoice, over the period of the modelled `bill`."""
    service, start, end = bill.plan.service, bill.periods[0].start, bill.periods[-1].end
    row = {
        **dict.fromkeys(COSTS, total),
        **dict.fromkeys(("BillingPeriodStart", "ChargePeriodStart"), start),
        **dict.fromkeys(("BillingPeriodEnd", "ChargePeriodEnd"), end),
        **dict.fromkeys(("InvoiceIssuerName", "ServiceProviderName"), service.provider),
        "BillingAccountId": "lakebill-invoice-total",
        "BillingCurrency": bill.currency,
        "ChargeCategory": "Usage",
        "ChargeDescription": "An invoice's total, as given to lakebill",
        "PricingQuantity": 1,
        "PricingUnit": "Invoices",
        "ServiceCategory": "Analytics",
        "ServiceName": service.name,
    }
    db.register("invoice", as_texts([row], [*row]))
    return _bill(db, [_typed("invoice", [*row])], is_total=True)


def _bill(db: duckdb.DuckDBPyConnection, parts: Sequence[str], is_total: bool = False) -> RealBill:
    db.execute(statement("charges", parts=" UNION ALL BY NAME ".join(parts)))
    groups = db.sql(statement("charge_groups")).fetchall()
    if not groups:
        raise LakebillError("The bill has no rows. Export a period that has charges.")
    return RealBill(db, [Charges(*group) for group in groups], is_total)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := sorted(f for f in path.iterdir() if f.name.lower().endswith(_SUFFIXES)):
        return files
    raise LakebillError(f"{path} has no {', '.join(_SUFFIXES)} file. Name the export's own folder.")


def _rows(db: duckdb.DuckDBPyConnection, path: Path, name: str) -> str:
    """SQL for one file's rows, once they have been checked."""
    if not path.is_file():
        raise LakebillError(f"There is no file {path}. Name a FOCUS export.")
    is_parquet = path.suffix.lower() == ".parquet"
    try:
        rows = _parquet(db, path) if is_parquet else _csv_as_exported(path)
        incomplete = _count_incomplete(db, rows)
    except duckdb.Error as error:
        if is_parquet:
            problem = str(error).splitlines()[0]
            raise LakebillError(f"Cannot read {path} as FOCUS: {problem}") from error
        incomplete = 1
    if incomplete and not is_parquet:
        rows = _csv_as_saved(db, path, name)
        incomplete = _count_incomplete(db, rows)
    if incomplete:
        raise LakebillError(
            f"{incomplete:,} rows of {path} lack a cost, currency, category or charge period. "
            "Remove any that are totals or notes."
        )
    return rows


def _count_incomplete(db: duckdb.DuckDBPyConnection, rows: str) -> int:
    """Converts every number and time too, so that a bad one is found before anything is written."""
    count: int = db.sql(statement("incomplete_charges", rows=rows)).fetchall()[0][0]
    return count


def _parquet(db: duckdb.DuckDBPyConnection, path: Path) -> str:
    source = f"read_parquet({_exactly(path)}, hive_partitioning = false)"
    kinds = {name: kind for name, kind, *_ in db.sql(f"DESCRIBE FROM {source}").fetchall()}
    if missing := [name for name in REQUIRED if fold(name) not in map(fold, kinds)]:
        raise LakebillError(f"{path} is not a FOCUS export: it has no {', '.join(missing)}.")
    texts = (
        f"{'to_json' if kind.startswith(('MAP', 'STRUCT')) else ''}({quoted(name)})::VARCHAR "
        f"AS {quoted(name)}"
        for name, kind in kinds.items()
    )
    return _typed(f"(SELECT {', '.join(texts)} FROM {source})", [*kinds])


def _csv_as_exported(path: Path) -> str:
    """DuckDB's strict reader, which is far faster on the files that providers write."""
    names = _header(path)
    columns = ", ".join(f"{literal(name)}: 'VARCHAR'" for name in names)
    return _typed(statement("focus_csv", path=_exactly(path), columns=columns), names)


def _csv_as_saved(db: duckdb.DuckDBPyConnection, path: Path, table: str) -> str:
    """The forgiving reader, for a file that has been through a spreadsheet."""
    names = _header(path)
    kinds = {DECIMAL: Decimal, TIME: datetime}
    columns = {name: kinds.get(COLUMNS.get(_official(name), TEXT), str) for name in names}
    db.from_arrow(as_texts([], names)).create(table)
    rows = read_rows(path, columns, REQUIRED)
    while batch := [*islice(rows, _BATCH_ROWS)]:
        db.from_arrow(as_texts(batch, names)).insert_into(table)
    return _typed(table, names)


def _header(path: Path) -> list[str]:
    export = Export(path, {}, lambda names: names >= set(map(fold, REQUIRED)))
    if export.header is None:
        raise LakebillError(
            f"{path} is not a FOCUS export: no header has {', '.join(REQUIRED)}. "
            "Give the provider's CSV in UTF-8, or its Parquet."
        )
    line = export.head.splitlines()[export.header.line - 1]
    cells = next(csv.reader([line], delimiter=export.header.separator, skipinitialspace=True))
    return [*{fold(name): name.strip() for name in cells if fold(name)}.values()]


def _official(name: str) -> str:
    return _BY_FOLDED_NAME.get(fold(name)) or f"x_{name.removeprefix('x_')}"


def _typed(texts: str, names: Iterable[str]) -> str:
    """A relation of text under the specification's names and types."""
    given = {_official(name): quoted(name) for name in names}
    for name in given.keys() & {"ConsumedQuantity", "ConsumedUnit"}:  # only usage consumes
        given[name] = f"if(lower({given['ChargeCategory']}) = 'usage', {given[name]}, NULL)"
    selected = ", ".join(f"{as_specified(n, text)} AS {quoted(n)}" for n, text in given.items())
    return f"(SELECT {selected} FROM {texts})"


def _exactly(path: Path) -> str:
    """DuckDB takes a file's name as a pattern."""
    return literal(glob.escape(str(path)))

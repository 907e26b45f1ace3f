"""Publishing one ledger to one namespace."""

import re
import tempfile
import uuid
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from filelock import FileLock
from pyiceberg.catalog import Catalog

from lakebill import pricing
from lakebill.connections.calls import first_line
from lakebill.errors import LakebillError
from lakebill.files import replacing
from lakebill.publish.mirror import LEDGER_PROPERTY, Mirrored, mirror
from lakebill.publish.rows import Source, sources
from lakebill.showback import Spend
from lakebill.terminal import print_table, say
from lakebill.units import format_count, format_money

_IDENTITY_FILE = "identity"


@dataclass(frozen=True)
class Publication:
    namespace: str
    plan: str
    currency: str
    costs_total: Decimal | None  # the engine's, as `top` has it
    focus_total: Decimal  # every driver's, as `price` has it
    tables: list[Mirrored]


def publish(
    spend: Spend, bill: pricing.Bill, catalog: Catalog, namespace: str, *, replace: bool = False
) -> Publication:
    """`spend` and `bill` are of the whole ledger, under one plan."""
    if not re.fullmatch(r"[a-z0-9_]+(\.[a-z0-9_]+)*", namespace):
        raise LakebillError(
            f"Trino could not name the namespace {namespace!r}. Use a-z, 0-9 and underscores."
        )
    folder = spend.ledger.folder
    with FileLock(folder / ".publish.lock"), tempfile.TemporaryDirectory() as work_dir:
        ledger_id = _identity(folder / _IDENTITY_FILE)
        tables = list(sources(spend, bill, Path(work_dir)))
        try:
            catalog.create_namespace_if_not_exists(namespace)
            for source in tables:
                _check_owner(catalog, namespace, source, ledger_id, replace)
            done = [mirror(spend.db, source, catalog, namespace, ledger_id) for source in tables]
        except LakebillError:
            raise
        except Exception as error:  # each kind of catalog and store raises its own client's errors
            raise LakebillError(
                f"Cannot publish to {namespace} in the catalog {catalog.name}: "
                f"{first_line(error)}. No table is half written. Check access, and publish again."
            ) from error
    plan = spend.plan
    return Publication(namespace, plan.name, plan.currency, spend.total.cost, bill.total, done)


def print_publication(publication: Publication) -> None:
    rows = []
    for table in publication.tables:
        counts = table.rows, table.days, table.written_rows, table.written_days
        rows.append([f"{publication.namespace}.{table.name}", *map(format_count, counts)])
    print_table(["table", "rows", "days", "rows written", "days written"], rows)
    say(
        f"\nUnder {publication.plan}, `costs` sums to {publication.currency} "
        f"{format_money(publication.costs_total)}, and `focus`, with storage and requests, to "
        f"{format_money(publication.focus_total)} (modelled)."
    )


def _identity(path: Path) -> str:
    """It is kept in the ledger's folder, so that it moves with it."""
    if not path.exists():
        with replacing(path) as draft:
            draft.write_text(uuid.uuid4().hex)
    return path.read_text().strip()


def _check_owner(
    catalog: Catalog, namespace: str, source: Source, ledger_id: str, replace: bool
) -> None:
    name = f"{namespace}.{source.name}"
    if not catalog.table_exists(name):
        return
    owner = catalog.load_table(name).properties.get(LEDGER_PROPERTY)
    if owner is None:
        raise LakebillError(
            f"{name} exists and is not lakebill's, so nothing was published. Choose another "
            "--namespace."
        )
    if owner != ledger_id and not replace:
        raise LakebillError(
            f"{name} holds another ledger's rows, so nothing was published. Choose another "
            "--namespace, or pass --replace to discard them."
        )

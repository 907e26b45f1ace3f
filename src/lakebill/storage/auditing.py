"""Classing every object under a prefix, and keeping the result in the ledger."""

import uuid
from collections.abc import Sequence
from datetime import timedelta

from lakebill.connections.store import StoreError
from lakebill.files import sql_beside
from lakebill.ledger import Ledger
from lakebill.settings import Settings
from lakebill.storage.inventory import add_inventory
from lakebill.storage.result import Amount, Audit, Holding, SmallFiles
from lakebill.storage.survey import Survey, open_survey
from lakebill.storage.warehouse import open_warehouse
from lakebill.units import MIB, utc_now

SMALL_FILE_BYTES = 32 * MIB
TARGET_FILE_BYTES = 512 * MIB  # Iceberg's default
MIN_FILES_SAVED = 10


def audit(
    settings: Settings,
    *,
    catalogs: Sequence[str] = (),
    inventory: str | None = None,
    expire_after: timedelta = timedelta(days=7),
) -> Audit:
    """`inventory` is an S3 Inventory's manifest.json, read in place of listing the prefix."""
    audited_at = utc_now()
    warehouse = open_warehouse(settings, catalogs)
    with open_survey(warehouse, expire_after=expire_after) as survey:
        unmeasured = _add_everything_billed(survey, inventory)
        survey.read_catalogs()
        if survey.failures:
            survey.read_catalogs()
        doubts = survey.classify()
        holdings, small_files = _totals(survey)
    owners = [survey.walk.owners[entry] for entry in survey.entries]
    views = sum(bool(owner.metadata and owner.metadata.is_view) for owner in owners)
    result = Audit(
        id=uuid.uuid4().hex[:12],
        audited_at=audited_at,
        prefix=warehouse.prefix,
        table_count=len(owners) - views,
        view_count=views if survey.has_views else None,
        holdings=holdings,
        unmeasured=unmeasured,
        expire_after=expire_after,
        small_files=small_files,
        doubts=doubts,
        requests=warehouse.stores.requests,
    )
    _record(Ledger(settings.ledger_dir), result)
    return result


def _add_everything_billed(survey: Survey, inventory: str | None) -> dict[str, str]:
    """Returns the classes that the store would not list, and why."""
    store, prefix = survey.warehouse.store, survey.warehouse.prefix
    unlisted = {"noncurrent": store.noncurrent_versions, "multipart": store.unfinished_uploads}
    if not inventory:
        survey.add_objects(store.objects(prefix))
    elif add_inventory(survey, inventory):
        del unlisted["noncurrent"]
    unmeasured = {}
    for state, list_them in unlisted.items():
        try:
            if inventory and state == "noncurrent" and store.keeps_versions(prefix):
                raise StoreError("The inventory has current versions only. Have it include all.")
            survey.add_objects(list_them(prefix), state)
        except StoreError as error:
            survey.db.execute("DELETE FROM objects WHERE state = ?", [state])
            unmeasured[state] = str(error)
    return unmeasured


def _totals(survey: Survey) -> tuple[list[Holding], list[SmallFiles]]:
    sizes = {"small_file_bytes": SMALL_FILE_BYTES, "target_file_bytes": TARGET_FILE_BYTES}
    holdings, small_files = [], []
    for row in survey.db.execute(sql_beside(__file__, "totals"), sizes).fetchall():
        class_name, namespace, table, tier = row[:4]
        amount, expirable = Amount(*row[4:6]), Amount(*row[6:8])
        holdings.append(Holding(class_name, namespace, table, tier, amount, expirable))
        small = SmallFiles(namespace, table, *row[8:])
        if small.files - small.files_after_compaction >= MIN_FILES_SAVED:
            small_files.append(small)
    small_files.sort(key=lambda small: small.files_after_compaction - small.files)
    return holdings, small_files


def _record(ledger: Ledger, result: Audit) -> None:
    # An empty prefix is a measurement too, and needs a row to be found by.
    holdings = result.holdings or [Holding("current", None, None, None, Amount(), Amount())]
    rows: list[dict[str, object]] = [
        {
            "class": holding.class_name,
            "namespace": holding.namespace,
            "table_name": holding.table,
            "tier": holding.tier,
            "objects": holding.amount.objects,
            "size_bytes": holding.amount.bytes,
        }
        for holding in holdings
    ]
    rows += [{"class": name} for name in result.unmeasured]  # with no size, which is not zero
    shared = {"audit_id": result.id, "audited_at": result.audited_at, "prefix": result.prefix}
    ledger.add("storage", (shared | row for row in rows))

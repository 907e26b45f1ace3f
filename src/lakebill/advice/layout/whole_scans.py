"""What Trino reads for some columns of a whole table, from its manifests alone."""

from collections.abc import Collection
from math import ceil

from lakebill.advice.estate import Estate
from lakebill.estimate.physical import SMALL_FILE_BYTES, Layout

MEASURED_FILES = 200  # whose column sizes stand for the table's


def scan_bytes(estate: Estate, name: str, columns: Collection[str]) -> float | None:
    """A small file is read whole, and so is a short gap between two columns."""
    if not (table := estate.table(name)) or not (files := table.in_partitions({})):
        return None
    catalog = name.partition(".")[0]
    small = estate.estimator.small_bytes(catalog) if estate.has("estimator") else SMALL_FILE_BYTES
    leaves = table.leaves_of(f.field_id for f in table.schema.fields if f.name.lower() in columns)
    measured = files[:: ceil(len(files) / MEASURED_FILES)]
    size_bytes = sum(Layout.of(file, table).expected_bytes(leaves, small) for file in measured)
    return size_bytes * len(files) / len(measured)

"""The ledger: measured quantities, never prices, in a folder of Parquet files."""

from lakebill.ledger.folder import Ledger
from lakebill.ledger.rows import fetch_rows
from lakebill.ledger.selection import Selection
from lakebill.ledger.writer import Merged, Writer

__all__ = ["Ledger", "Merged", "Selection", "Writer", "fetch_rows"]

"""Quantities as people read and type them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from lakebill.errors import LakebillError

KIB, MIB, GIB, TIB = 2**10, 2**20, 2**30, 2**40
UNKNOWN = "unknown"

_SECONDS_PER_UNIT = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}


def utc_now() -> datetime:
    """Now as the ledger holds time: UTC, with no zone attached."""
    return datetime.now(UTC).replace(tzinfo=None)


def format_bytes(size_bytes: float | None) -> str:
    if size_bytes is None:
        return UNKNOWN
    for unit, unit_bytes in (("TiB", TIB), ("GiB", GIB), ("MiB", MIB), ("KiB", KIB)):
        if abs(size_bytes) >= unit_bytes:
            return f"{size_bytes / unit_bytes:,.1f} {unit}"
    return f"{size_bytes:.0f} B"


def format_count(count: float | None, decimals: int = 0) -> str:
    return UNKNOWN if count is None else f"{count:,.{decimals}f}"


def format_money(amount: Decimal | None) -> str:
    """Cents, or two significant digits where cents would show a real cost as nothing."""
    if amount is None:
        return UNKNOWN
    return f"{amount:,.{max(2, 1 - amount.adjusted()) if amount else 2}f}"


def format_share(part: Decimal | int | None, whole: Decimal | int | None = 1) -> str:
    if part is None or whole is None:
        return UNKNOWN
    return f"{part / Decimal(whole) if whole else 0:.1%}"


def format_names(names: Sequence[str], at_most: int) -> str:
    more = f" and {len(names) - at_most:,} more" if len(names) > at_most else ""
    return ", ".join(names[:at_most]) + more


def parse_duration(text: str) -> timedelta:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?)\s*([smhdw])", text.strip().lower())
    if not match:
        raise LakebillError(f"{text!r} is not a duration. Write it like 90s, 15m, 12h, 7d or 2w.")
    return timedelta(seconds=float(match[1]) * _SECONDS_PER_UNIT[match[2]])


def parse_bytes(text: str) -> int:
    """A GB is a GiB, as it is to Trino."""
    match = re.fullmatch(r"(\d{1,18}(?:\.\d+)?)\s*(?:([kmgtp])i?)?b?", text.strip().lower())
    if not match:
        raise LakebillError(f"{text!r} is not a size. Write it like 500MiB, 1.5GiB or 1000000.")
    return int(Decimal(match[1]) * KIB ** " kmgtp".index(match[2] or " "))

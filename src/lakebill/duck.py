"""DuckDB sessions that stop at Ctrl-C.

Left alone, DuckDB first finishes whatever its other threads have begun, however long that takes.
"""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NoReturn
from weakref import WeakSet

from lakebill.errors import LakebillError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_sessions: "WeakSet[DuckDBPyConnection]" = WeakSet()


def connect(**config: str | bool) -> "DuckDBPyConnection":
    """A session in memory, which downloads nothing."""
    import duckdb

    db = duckdb.connect(config={"autoinstall_known_extensions": False, **config})  # noqa: TID251
    _sessions.add(db)
    return db


@contextmanager
def stopping_at_ctrl_c() -> Iterator[None]:
    """Interrupt every session too, and raise KeyboardInterrupt whatever DuckDB made of it."""
    pressed = False

    def interrupt(*_: object) -> NoReturn:
        nonlocal pressed
        pressed = True
        for db in list(_sessions):
            with suppress(Exception):  # it is closed
                db.interrupt()
        raise KeyboardInterrupt

    before = signal.getsignal(signal.SIGINT)
    if before is not signal.SIG_IGN:  # as it is for a job in the background
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except Exception as error:
        if pressed and not isinstance(error, LakebillError):
            raise KeyboardInterrupt from error
        raise
    finally:
        signal.signal(signal.SIGINT, before)

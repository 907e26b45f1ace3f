"""Stopping work on a lab as soon as a server dies or the disk fills, and saying which it was.

Left alone, each client library would retry for minutes, and then fail in its own words.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from lakebill.errors import LakebillError
from lakebill.settings import Settings
from lakebill.stack.lifecycle import has_lost_a_server, status
from lakebill.stack.preflight import check_disk, is_disk_full

WATCH_SECONDS = 2


@contextmanager
def watching(settings: Settings) -> Iterator[None]:
    """For the main thread, which is stopped the way that Ctrl-C stops it."""
    finished, struck, worker = threading.Event(), threading.Event(), threading.get_ident()

    def watch() -> None:
        while not finished.wait(WATCH_SECONDS):
            if is_disk_full(settings) or has_lost_a_server(settings):
                struck.set()
                signal.pthread_kill(worker, signal.SIGINT)
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        try:
            yield
        finally:
            finished.set()
            watcher.join()
    except (Exception, KeyboardInterrupt) as error:
        if struck.is_set() or not isinstance(error, KeyboardInterrupt):
            check_disk(settings)
            if (found := status(settings)) and found.problems:
                raise LakebillError(" ".join(found.problems)) from error
        raise

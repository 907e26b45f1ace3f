"""Remote calls: making many at once, how S3 bills one, and why one failed."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = 16

_URL_CREDENTIALS = re.compile(r"(?<=://)[^\s/:]*:\S*@")


def in_parallel(
    call: Callable[[Item], Result], items: Iterable[Item], threads: int = THREADS
) -> Iterator[Result]:
    """Results in order. Unlike `Executor.map`, it runs only a little ahead of its reader."""
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(call, item))
            if len(pending) >= 4 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def billed_as(call: str) -> str:
    """The class in which S3 bills an API call."""
    if call.startswith("List"):
        return "LIST"
    if call.startswith(("Delete", "Abort")):
        return "DELETE"
    return "GET" if call.startswith(("Get", "Head")) else "PUT"


def first_line(error: BaseException) -> str:
    """Clients quote their URLs whole, so a user and password in one are left out."""
    line = str(error).strip().partition("\n")[0].rstrip(".")
    return _URL_CREDENTIALS.sub("", line) or type(error).__name__

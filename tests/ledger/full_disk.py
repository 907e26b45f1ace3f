"""A stand-in for a full disk that needs no privilege."""

import resource
from contextlib import contextmanager


@contextmanager
def files_limited_to(size_bytes):
    """A write past this size fails part-way, with "File too large"."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

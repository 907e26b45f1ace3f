"""Why a disk refused a write, whether Python or DuckDB made it."""

import os
import re

import duckdb


def cause(error: OSError | duckdb.Error) -> str:
    if isinstance(error, OSError):
        return str(error.strerror)
    code = re.search(r'"errno":"(\d+)"', str(error))
    return os.strerror(int(code[1])) if code else str(error).partition("\n")[0]

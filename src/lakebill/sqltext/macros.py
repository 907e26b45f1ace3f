"""DuckDB macros that read millions of texts without parsing one."""

from typing import TYPE_CHECKING

from lakebill.files import sql_beside

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def define_macros(db: "DuckDBPyConnection") -> None:
    """Define `comments_of(text, source)` and `shape_of(text, source)`."""
    db.execute(sql_beside(__file__, "macros"))

"""Running SQL on Trino."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import trino

from lakebill.connections.coordinator import TIMEOUT_SECONDS, Coordinator
from lakebill.errors import LakebillError
from lakebill.settings import Settings

OWN_SOURCE = "lakebill"

_LINE = re.compile(r"line (\d+):")


class QueryFailedError(LakebillError):
    """Trino was reached, and refused or failed the statement."""

    def __init__(self, message: str, error_name: str | None = None) -> None:
        super().__init__(message)
        self.error_name = error_name  # Trino's, such as TABLE_NOT_FOUND


@dataclass(frozen=True)
class Result:
    query_id: str
    columns: list[tuple[str, str]]  # name and type
    rows: list[tuple[Any, ...]]
    stats: Mapping[str, Any] = field(default_factory=dict)  # Trino's, as the query ended


class Trino:
    """A session. Its queries count as lakebill's own unless it is given another `source`."""

    def __init__(
        self,
        settings: Settings,
        *,
        catalog: str | None = None,
        schema: str | None = None,
        source: str = OWN_SOURCE,
        tags: Sequence[str] = (),
        session: Mapping[str, str] | None = None,
        time_zone: str = "UTC",
    ) -> None:
        for tag in tags:
            # Tags travel joined by commas in one HTTP header.
            if "," in tag or not (tag.isascii() and tag.isprintable()):
                raise LakebillError(f"Rename the tag {tag!r}: Trino takes ASCII with no commas.")
        self.coordinator = coordinator = Coordinator(settings)
        self._connection = trino.dbapi.Connection(
            host=coordinator.host,
            port=coordinator.port,
            user=coordinator.user,
            http_scheme=coordinator.scheme,
            http_session=coordinator.session,
            request_timeout=TIMEOUT_SECONDS,
            catalog=catalog or coordinator.catalog,
            schema=schema or coordinator.schema,
            source=source,
            client_tags=list(tags),
            session_properties=dict(session or {}),
            timezone=time_zone,
        )

    def run(self, sql: str, watch: Callable[[Mapping[str, Any]], None] | None = None) -> Result:
        """`watch` sees the statistics about once a second, and stops the query by raising."""
        cursor = self._connection.cursor(stats_callback=watch)
        with self.coordinator.explaining_failures():
            try:
                rows = cursor.execute(sql.strip().removesuffix(";")).fetchall()
            except trino.exceptions.TrinoQueryError as error:
                raise QueryFailedError(
                    f"Trino failed the query: {error.message}", error.error_name
                ) from error
            except (KeyboardInterrupt, LakebillError):
                # Left alone, the query would go on spending for minutes.
                with suppress(Exception):
                    cursor.cancel()
                raise
        columns = [(column.name, column.type_code) for column in cursor.description or ()]
        return Result(cursor.query_id, columns, [tuple(row) for row in rows], cursor.stats)

    def explain(self, options: str, sql: str) -> str:
        """A failure counts lines as the user's file does, without the one that EXPLAIN is on."""
        try:
            return str(self.run(f"EXPLAIN ({options})\n{sql}").rows[0][0])
        except QueryFailedError as error:
            cause = _LINE.sub(lambda at: f"line {max(int(at[1]) - 1, 1)}:", str(error), count=1)
            if error.error_name == "MISSING_SCHEMA_NAME":
                cause += ". Pass --schema."
            raise QueryFailedError(cause, error.error_name) from error


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_table(*parts: str) -> str:
    return ".".join(map(quote_identifier, parts))


def quote_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"

"""A Trino session with one byte cap over all its statements."""

from collections.abc import Callable, Mapping
from typing import Any
from zoneinfo import ZoneInfo

from lakebill.connections.trino import QueryFailedError, Result, Trino
from lakebill.errors import LakebillError
from lakebill.prove.result import UnprovableError
from lakebill.settings import Settings
from lakebill.units import GIB, format_bytes

MAX_BYTES = 100 * GIB
_OTHER_LIMITS = ("CLUSTER_OUT_OF_MEMORY", "QUERY_HAS_TOO_MANY_STAGES", "QUERY_TEXT_TOO_LARGE")

Name = tuple[str, ...]  # catalog, schema and table, in lower case


class CappedSession(Trino):
    """It cancels a query itself. Trino's session property would replace a role's lower cap."""

    def __init__(
        self, settings: Settings, schema: str | None, max_bytes: int, time_zone: str
    ) -> None:
        """`schema` is SCHEMA or CATALOG.SCHEMA."""
        try:
            ZoneInfo(time_zone)
        except (KeyError, ValueError, OSError):
            raise LakebillError(
                f"{time_zone!r} is no time zone. Name one, like Europe/London."
            ) from None
        catalog, _, schema = (schema or "").lower().rpartition(".")
        super().__init__(settings, catalog=catalog, schema=schema, time_zone=time_zone)
        self.catalog = catalog or self.coordinator.catalog
        self.schema = schema or self.coordinator.schema
        self._max_bytes = max_bytes
        self._bytes_by_query: dict[str, int] = {}

    @property
    def scanned_bytes(self) -> int:
        return sum(self._bytes_by_query.values())

    def run(self, sql: str, watch: Callable[[Mapping[str, Any]], None] | None = None) -> Result:
        try:
            return super().run(sql, watch or self._keep_to_cap)
        except QueryFailedError as error:
            if "EXCEEDED" in str(error.error_name) or error.error_name in _OTHER_LIMITS:
                raise UnprovableError(f"It passed one of the cluster's limits. {error}") from error
            raise

    def _keep_to_cap(self, stats: Mapping[str, Any]) -> None:
        if read_bytes := stats.get("physicalInputBytes"):
            self._bytes_by_query[stats["queryId"]] = read_bytes
            if self.scanned_bytes > self._max_bytes:
                raise UnprovableError(
                    f"It was stopped after reading {format_bytes(self.scanned_bytes)}, past the "
                    f"cap of {format_bytes(self._max_bytes)}. Raise --max-bytes, or narrow both."
                )

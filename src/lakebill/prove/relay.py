"""Carrying dbt's statements to Trino in place of its own connection.

Each is pinned, capped and measured like any other of the proof's, and none leaves the scratch
space, whatever a hook, a macro or a custom materialisation asks for.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from dbt.adapters.trino.connections import ConnectionWrapper
from dbt_common.exceptions import DbtDatabaseError

from lakebill.connections.trino import QueryFailedError, Result
from lakebill.errors import LakebillError
from lakebill.prove.proving import Prover
from lakebill.prove.query import Query
from lakebill.prove.result import UnprovableError
from lakebill.prove.scratch import Scratch, target_of
from lakebill.prove.session import Name
from lakebill.sqltext.statement import Statement, parse_statement

_LOOKING = ("DESCRIBE", "DESC", "SHOW")
_NOTHING = Result("", [], [])


class Relay:
    def __init__(self, prover: Prover, scratch: Scratch) -> None:
        self._prover, self._scratch = prover, scratch
        self.ran: list[Result] = []
        self.withheld: list[Statement] = []

    @contextmanager
    def carrying(self) -> Iterator[None]:
        """dbt turns any exception into a failed node, so ours are kept and raised again."""
        stops: list[BaseException] = []

        def execute(connection: Any, sql: str, bindings: object = None) -> None:
            try:
                result = self._run(parse_statement(sql))
            except QueryFailedError as error:
                raise DbtDatabaseError(str(error)) from error
            except (LakebillError, KeyboardInterrupt) as stop:
                stops.append(stop)
                raise
            connection._fetch_result = result.rows
            connection._cursor = SimpleNamespace(
                description=result.columns or None,
                query=sql,
                query_id=result.query_id,
                update_type=None,
                rowcount=-1,
                cancel=lambda: None,
            )

        try:
            # dbt has no hook for a connection, and every statement passes through this method.
            with patch.object(ConnectionWrapper, "execute", execute):
                yield
        finally:
            if stops:
                raise stops[0]

    def pinned(self, sql: str) -> str:
        return self._prover.pins.pin(Query(sql), leave=self._is_own_or_metadata)

    def _run(self, statement: Statement) -> Result:
        sql, verb = statement.text, statement.tokens[0].text.upper()
        only_reads = statement.kind == "select" or verb in _LOOKING
        if not (only_reads or self._scratch.admits(statement)):
            if self._scratch.holds(target_of(statement)):  # the table would be wrong without it
                raise UnprovableError(
                    f"dbt's {verb} would move the table or its files out of the scratch schema, "
                    "so it was not run."
                )
            self.withheld.append(statement)
            return _NOTHING
        if verb == "CREATE" and (body := statement.body):
            start = sql.rindex(body)
            sql = f"{sql[:start]} {self.pinned(body)}\n{sql[start + len(body) :]}"
        elif statement.kind:
            sql = self.pinned(sql)
        self.ran.append(result := self._prover.session.run(sql))
        return result

    def _is_own_or_metadata(self, name: Name) -> bool:
        return self._scratch.holds(name) or name[0] == "system" or name[1] == "information_schema"

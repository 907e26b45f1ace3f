"""A chapter's files, the starter's or the attendee's, run under the meter in their own schema."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlglot
from sqlglot.errors import TokenError

from lakebill import meter, pricing, showback
from lakebill.connections.trino import Trino
from lakebill.errors import LakebillError
from lakebill.files import Model, read_model
from lakebill.lab.bench import Lab
from lakebill.lab.course import schemas
from lakebill.ledger import Ledger
from lakebill.pricing.month import DAYS_OF_WORK
from lakebill.showback.spenders import Spender
from lakebill.sqltext.statement import BadStatementError, parse_statement, read_sql

if TYPE_CHECKING:
    from lakebill.lab.dbt_project import DbtProject


@dataclass(frozen=True)
class Spent:
    """One metered run."""

    name: str
    totals: meter.Totals
    ledger: Ledger
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    failed_tests: list[str] = field(default_factory=list)

    @property
    def run_id(self) -> str:
        return self.totals.run_id

    @property
    def scanned_bytes(self) -> int:
        if self.totals.scanned_bytes is None:
            raise LakebillError(f"Trino did not say what {self.name} read. Run it again.")
        return self.totals.scanned_bytes

    def nodes(self) -> list[Spender]:
        return showback.spenders(self.ledger, self.run_id)

    def daily(self, times: float = 1, *, hours: tuple[int, int] = (0, 24)) -> pricing.Recurring:
        """This run as a line of a month's bill, assumed to happen so many times a day."""
        per_month = Decimal(str(times)) * DAYS_OF_WORK
        return pricing.Recurring(self.name, self.run_id, per_month, hours=hours)


@dataclass(frozen=True)
class Project:
    lab: Lab
    name: str  # the first parts of its runs' names, such as 08/attempt
    folder: Path
    schema: str

    @property
    def notes_folder(self) -> Path:
        """For files that must go when the schema is emptied."""
        return schemas.notes_folder(self.lab, self.schema)

    def into(self, schema: str) -> "Project":
        """The same files, building in another schema."""
        return replace(self, schema=schema)

    def text(self, path: str | Path) -> str:
        return read_sql(self.folder / path)

    def sql(self, path: str | Path) -> str:
        """A file's one query, fit to be nested in another. What would write is refused."""
        text = self.text(path)
        try:
            statement = parse_statement(text)
        except BadStatementError as error:
            raise LakebillError(f"{self.folder / path}: {error}") from error
        if statement.kind != "select":
            raise LakebillError(f"{self.folder / path} must hold a SELECT.")
        return statement.text

    def script(self, path: str | Path) -> list[str]:
        """A file's statements, of any kind."""
        text = self.text(path)
        try:
            tokens = sqlglot.tokenize(text, "trino")
        except TokenError:
            raise LakebillError(f"{self.folder / path} has a quote that never ends.") from None
        runs = groupby(tokens, lambda token: token.token_type is sqlglot.TokenType.SEMICOLON)
        statements = (list(run) for is_semicolon, run in runs if not is_semicolon)
        return [text[words[0].start : words[-1].end + 1] for words in statements]

    def model(self, path: str | Path, model: type[Model]) -> Model:
        return read_model(self.folder / path, model)

    def recording(self, name: str) -> AbstractContextManager[meter.Run]:
        return meter.record(self.lab.settings, f"{self.name}/{name}")

    def spent(self, name: str) -> Spent:
        """The latest run of that name."""
        return Spent(name, self.lab.meters(f"{self.name}/{name}"), self.lab.ledger)

    def query(
        self,
        name: str,
        sql: str,
        *,
        schema: str | None = None,
        tags: Sequence[str] = (),
        catalog: str | None = None,
        session: Mapping[str, str] | None = None,
    ) -> Spent:
        with self.recording(name) as run:
            trino = Trino(
                self.lab.settings,
                catalog=catalog,
                schema=schema or self.schema,
                source="lab",
                tags=[run.tag, *tags],
                session=session,
            )
            rows = trino.run(sql).rows
        return replace(self.spent(name), rows=rows)

    def dbt(self, *arguments: str, name: str, variables: Mapping[str, Any] | None = None) -> Spent:
        project = self._dbt
        with self.recording(name) as run:
            failed_tests = project.run(*arguments, tag=run.tag, variables=variables)
        return replace(self.spent(name), failed_tests=failed_tests)

    def build(self, *arguments: str, variables: Mapping[str, Any] | None = None) -> list[str]:
        """A dbt command that is no part of any bill. Returns the tests that failed."""
        return self._dbt.run(*arguments, variables=variables)

    def restore(self, build: Callable[[], object]) -> None:
        """Put the schema back as `build` first left it, calling it only if that takes a build."""
        schemas.restore(self.lab, self.schema, build)

    @cached_property
    def _dbt(self) -> "DbtProject":
        from lakebill.lab.dbt_project import DbtProject

        return DbtProject(self.lab.settings, self.folder, self.schema)

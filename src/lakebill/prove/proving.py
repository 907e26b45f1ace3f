"""From two queries to a verdict."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from lakebill.connections.trino import QueryFailedError
from lakebill.prove.pinning import Pins
from lakebill.prove.query import Query, WouldWriteError
from lakebill.prove.result import Proof, UnprovableError
from lakebill.prove.rows import ColumnsDifferError, Comparison, compare
from lakebill.prove.session import MAX_BYTES, CappedSession
from lakebill.prove.tolerance import RELATIVE, Tolerance
from lakebill.settings import Settings
from lakebill.sqltext.statement import BadStatementError, parse_statement


def prove(
    settings: Settings,
    before_sql: str,
    after_sql: str,
    *,
    schema: str | None = None,
    columns: Sequence[str] | None = None,
    max_bytes: int = MAX_BYTES,
    float_tolerance: float = RELATIVE,
    absolute_tolerance: float = 0,
    time_zone: str = "UTC",
) -> Proof:
    """With `columns`, only those are compared, though each side still reads all of its own."""
    sides = {"BEFORE": before_sql, "AFTER": after_sql}
    for side, sql in sides.items():
        _require_a_query(side, sql)
    session = CappedSession(settings, schema, max_bytes, time_zone)
    prover = Prover(session, Tolerance(float_tolerance, absolute_tolerance), columns)

    def attempt() -> Proof:
        before, after = (_valid_query(session, side, sql) for side, sql in sides.items())
        return prover.judge(prover.pins.pin(before), prover.pins.pin(after))

    return prover.conclude(attempt)


class Prover:
    """What the comparisons of one proof share."""

    def __init__(
        self, session: CappedSession, tolerance: Tolerance, columns: Sequence[str] | None
    ) -> None:
        self.session, self.pins = session, Pins(session)
        self._tolerance, self.columns = tolerance, columns

    def judge(self, before_sql: str, after_sql: str) -> Proof:
        try:
            found = compare(self.session, before_sql, after_sql, self._tolerance, self.columns)
        except ColumnsDifferError as difference:
            return Proof("different", str(difference))
        proof = Proof("same", "", found.before, found.after, found.columns, found.sample)
        if found.same:
            within = "" if found.is_identical else f", with floats within {self._tolerance}"
            return replace(proof, reason=f"Both give the same {_rows(found.before_rows)}{within}.")
        if not (found.before_rows or found.after_rows):
            return replace(proof, verdict="unproven", reason="Both results are empty.")
        return replace(proof, verdict="different", reason=self._difference(found))

    def conclude(self, attempt: Callable[[], Proof]) -> Proof:
        """The attempt's proof, or why it gave up, with what was pinned and spent."""
        try:
            proof = attempt()
        except UnprovableError as reason:
            proof = Proof("unproven", str(reason))
        notes = list(proof.notes)
        if self.columns:
            notes.append(f"Only these columns are compared: {', '.join(self.columns)}.")
        if self.pins.unpinned:
            unpinned = ", ".join(sorted(self.pins.unpinned))
            notes.append(f"Not pinned, so a write during the proof could show: {unpinned}.")
        if proof.sample and self.pins.depends_on_order:
            notes.append(
                "A LIMIT, row_number, array_agg or the like is used. Unless its order leaves no "
                "ties, one version can differ from itself."
            )
        spent_bytes = self.session.scanned_bytes
        return replace(proof, notes=notes, snapshots=self.pins.snapshots, scanned_bytes=spent_bytes)

    def _difference(self, found: Comparison) -> str:
        if not found.sample:
            return "The checksums differ. A limit on bytes or memory ended the search for the rows."
        return (
            ("" if found.is_fully_counted else "At least ")
            + f"{found.only_before_rows:,} of {_rows(found.before_rows)} before and "
            + f"{found.only_after_rows:,} of {found.after_rows:,} after have no match"
            + (f", with floats within {self._tolerance}." if found.has_floats else ".")
        )


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"


def _require_a_query(side: str, sql: str) -> None:
    try:
        statement = parse_statement(sql)
    except BadStatementError as error:
        raise BadStatementError(f"{side}: {error}") from None
    if statement.kind != "select":
        raise WouldWriteError(
            f"{side} opens with {statement.tokens[0].text[:20]}, and a proof runs only queries, "
            "so nothing was run. Give its SELECT, or prove a dbt model with --model."
        )
    with suppress(UnprovableError):  # which is a verdict, and comes later
        Query(sql)


def _valid_query(session: CappedSession, side: str, sql: str) -> Query:
    """Trino judges the text as it was given, so that its line numbers are the file's."""

    def validate() -> None:
        try:
            session.explain("TYPE VALIDATE", parse_statement(sql).text)
        except QueryFailedError as error:
            raise QueryFailedError(f"{side}: {error}", error.error_name) from error

    try:
        query = Query(sql)
    except UnprovableError:
        validate()  # a typing mistake is the likelier cause
        raise
    validate()
    return query

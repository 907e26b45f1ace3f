"""Two versions of a dbt model, each run in a scratch space: do their tables end up the same?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lakebill.connections.trino import Trino, quote_identifier, quote_table
from lakebill.dbt.project import Project
from lakebill.errors import LakebillError
from lakebill.files import sql_beside
from lakebill.prove.proving import Prover
from lakebill.prove.relay import Relay
from lakebill.prove.result import Proof, Side, UnprovableError
from lakebill.prove.scratch import Scratch, scratch_space, target_of
from lakebill.prove.session import MAX_BYTES, CappedSession
from lakebill.prove.tolerance import RELATIVE, Tolerance
from lakebill.prove.versions import Version
from lakebill.settings import Settings
from lakebill.sqltext import mask_sql
from lakebill.sqltext.statement import parse_statement

EARLIER_STARTS = 2


def prove_model(
    settings: Settings,
    before_dir: Path,
    after_dir: Path,
    model: str,
    *,
    schema: str | None = None,
    target: str = "prod",
    variables: Mapping[str, Any] | None = None,
    start_snapshot: int | None = None,
    scratch: str | None = None,
    columns: Sequence[str] | None = None,
    max_bytes: int = MAX_BYTES,
    float_tolerance: float = RELATIVE,
    absolute_tolerance: float = 0,
    time_zone: str = "UTC",
) -> Proof:
    """`schema` and `target` are those that the project was built with: its refs read there."""
    session = CappedSession(settings, schema, max_bytes, time_zone)
    prover = Prover(session, Tolerance(float_tolerance, absolute_tolerance), columns)
    if not session.schema:
        raise LakebillError("Pass --schema: the one in the dbt profile that built the project.")
    built_in = f"{session.catalog}.{session.schema}" if session.catalog else session.schema

    def attempt() -> Proof:
        with TemporaryDirectory(prefix="lakebill-dbt-") as work_dir:
            before, after = (
                Version(
                    side,
                    Project(
                        settings, folder, built_in, work_dir=Path(work_dir, side), target=target
                    ),
                    model,
                    variables or {},
                )
                for side, folder in (("before", before_dir), ("after", after_dir))
            )
            before.find_changes(after)
            after.find_changes(before)
            with scratch_space(Trino(settings), before.real_name[0], scratch) as space:
                return _Trial(prover, space, before, after).proof(start_snapshot)

    return prover.conclude(attempt)


class _Trial:
    def __init__(self, prover: Prover, scratch: Scratch, before: Version, after: Version) -> None:
        self._prover, self._session = prover, prover.session
        self._before, self._after = before, after
        self._relays = {version: Relay(prover, scratch) for version in (before, after)}
        self._costs: dict[Version, Side] = {}
        self._first_builds: dict[Version, str] = {}
        for version in self._relays:
            version.move_to(scratch)

    def proof(self, start_snapshot: int | None) -> Proof:
        for version, relay in self._relays.items():
            version.build_upstream(relay)
        if self._before.is_incremental or self._after.is_incremental:
            proof = self._first_builds_if_unlike() or self._next_run(start_snapshot)
        else:
            proof = self._run_both()
        notes = self._notes_on_withheld()
        if upstream := sorted({*self._before.upstream_ids, *self._after.upstream_ids}):
            notes.append(
                f"Changed upstream, so built first, outside the figures: {', '.join(upstream)}."
            )
        return replace(proof, notes=proof.notes + notes)

    def _first_builds_if_unlike(self) -> Proof | None:
        """One incremental run would not show a change to older rows, or to the other branch."""
        for version, relay in self._relays.items():
            self._first_builds[version] = relay.pinned(version.first_build_sql(relay))
        was, now = (
            [(token.token_type, token.text) for token in parse_statement(sql).tokens]
            for sql in self._first_builds.values()
        )
        if was == now or (proof := self._prover.judge(*self._first_builds.values())).same:
            return None
        return replace(proof, reason=f"In a full refresh: {proof.reason}")

    def _next_run(self, start_snapshot: int | None) -> Proof:
        """A run with nothing new to take in proves little, so it is tried from further back."""
        real_name = ".".join(self._before.real_name)
        for snapshot_id in [start_snapshot] if start_snapshot else self._starts():
            start = self._rows_at(snapshot_id)
            proof = self._run_both(start)
            if not proof.same or not self._prover.judge(start, _rows(self._before)).same:
                note = f"Each incremental run began from {real_name} at snapshot {snapshot_id}."
                return replace(proof, notes=[note])
        reason = (
            f"Both runs left {real_name} as they found it, as one that did nothing would. Prove "
            "them when there is new data, or pass an older --start-snapshot."
        )
        return replace(proof, verdict="unproven", reason=reason)

    def _starts(self) -> list[int]:
        name = self._before.real_name
        self._relays[self._before].pinned(f"SELECT * FROM {quote_table(*name)}")
        if (current := self._prover.pins.snapshots.get(".".join(name))) is None:
            raise UnprovableError(
                f"An incremental run starts from {'.'.join(name)}, which is not an Iceberg table "
                "with a snapshot. Build it, or pass the --schema and --target that did."
            )
        history, snapshots = (
            quote_table(*name[:-1], f"{name[-1]}${t}") for t in ("history", "snapshots")
        )
        earlier = sql_beside(__file__, "earlier_snapshots").format(
            history=history, snapshots=snapshots, current=current, count=EARLIER_STARTS
        )
        starts = [current, *(snapshot_id for (snapshot_id,) in self._session.run(earlier).rows)]
        columns = {
            id_: self._session.run(f"{self._rows_at(id_)} LIMIT 0").columns for id_ in starts
        }
        return [id_ for id_ in starts if columns[id_] == columns[current]]

    def _rows_at(self, snapshot_id: int) -> str:
        table = quote_table(*self._before.real_name)
        return f"SELECT * FROM {table} FOR VERSION AS OF {snapshot_id}"

    def _run_both(self, start: str | None = None) -> Proof:
        for version, relay in self._relays.items():
            if start and version.is_incremental:
                self._copy(start, version)
            elif version in self._costs:  # a rebuild does not depend on the start
                continue
            relay.ran.clear()
            version.build(relay)
            self._costs[version] = Side.of(relay.ran, rows=None)
        proof = self._prover.judge(_rows(self._before), _rows(self._after))
        return replace(
            proof,
            before=replace(self._costs[self._before], rows=proof.before.rows),
            after=replace(self._costs[self._after], rows=proof.after.rows),
        )

    def _copy(self, start: str, version: Version) -> None:
        """Laid out as the version asks, so that its run reads what it would of the real table."""
        columns = "*"
        if self._prover.columns:  # it may have dropped the others
            own = self._session.run(f"SELECT * FROM ({self._first_builds[version]}\n) LIMIT 0")
            columns = ", ".join(quote_identifier(name) for name, _ in own.columns)
        layout = ", ".join(f"{key} = {value}" for key, value in version.table_properties.items())
        table = quote_table(*version.name)
        self._session.run(f"DROP TABLE IF EXISTS {table}")
        creating = f"CREATE TABLE {table} WITH ({layout})" if layout else f"CREATE TABLE {table}"
        self._session.run(f"{creating} AS SELECT {columns} FROM ({start})")

    def _notes_on_withheld(self) -> list[str]:
        """What was not run can be left out of the verdict only if both versions ask for it."""
        was, now = (
            {mask_sql(s.text).replace(version.name[-1], "this") for s in relay.withheld}
            for version, relay in self._relays.items()
        )
        withheld = [s for relay in self._relays.values() for s in relay.withheld]
        real_name = self._before.real_name
        is_aimed_at_it = any(
            self._prover.pins.full_name(*target_of(s)) == real_name for s in withheld
        )
        if withheld and (was != now or self._before.hooks != self._after.hooks or is_aimed_at_it):
            raise UnprovableError(
                "The outcome may hang on a statement that was not run, since it would act outside "
                f"the scratch schema: {min((was ^ now) or was)[:200]}"
            )
        return [
            f"Not run, since it acts outside the scratch schema: {sql[:200]}" for sql in sorted(was)
        ]


def _rows(version: Version) -> str:
    return f"SELECT * FROM {quote_table(*version.name)}"

"""A statement's bytes, from Trino's plan and Iceberg's metadata, without running it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import cache, partial

from pyiceberg.manifest import DataFile

from lakebill.connections.trino import Trino
from lakebill.estimate import run_time
from lakebill.estimate.growth import Growth
from lakebill.estimate.logical import logical_bytes
from lakebill.estimate.physical import Layout, small_file_bytes, unopened_bytes
from lakebill.estimate.planner import RunTimeFilter, Scan, plan_scans
from lakebill.estimate.reading import Reading
from lakebill.estimate.result import UNKNOWN, Bytes, Estimate, TableEstimate
from lakebill.estimate.tables import Catalogs, NotModelledError
from lakebill.settings import Settings
from lakebill.sqltext.statement import BadStatementError, Statement, parse_statement


class Estimator:
    """It keeps the metadata that it loads, so make a new one once tables have changed."""

    def __init__(
        self, settings: Settings, growth: Growth | None = None, catalogs: Catalogs | None = None
    ) -> None:
        self._settings, self._growth = settings, growth or Growth()
        self._catalogs = catalogs or Catalogs(settings)
        self._trino = Trino(settings)
        self.small_bytes = cache(partial(small_file_bytes, self._trino))

    def estimate(
        self, sql: str, schema: str | None = None, as_of: datetime | None = None
    ) -> Estimate:
        """`schema` is SCHEMA or CATALOG.SCHEMA, for table names that do not give their own."""
        statement = parse_statement(sql)
        if statement.kind is None:
            raise BadStatementError(
                "Only a query, INSERT, UPDATE, DELETE, MERGE or CREATE TABLE AS can be estimated, "
                f"and this statement opens with {statement.tokens[0].text[:20]}."
            )
        by_table: dict[str, list[Scan]] = {}
        for scan in self._plan(statement, schema):
            by_table.setdefault(scan.table, []).append(scan)
        tables = []
        for name, scans in by_table.items():
            try:
                tables.append(self._table(statement, scans, as_of))
            except NotModelledError as reason:
                tables.append(TableEstimate(name, notes=[f"Unknown: {reason}."]))
        tables.sort(key=lambda table: (-(table.physical.expected_bytes or 0), table.table))
        return Estimate(statement.kind, self._growth.scale, tables)

    def readings(self, sql: str, schema: str | None, table: str) -> list[Reading]:
        """A statement's scans of one table, each with the files that it is expected to open."""
        scans = self._plan(parse_statement(sql), schema)
        readings = [self._reading(scan, None) for scan in scans if scan.table == table]
        for reading in readings:
            self._narrow(reading, None)
        return readings

    def _plan(self, statement: Statement, schema: str | None) -> list[Scan]:
        catalog, _, schema = schema.partition(".") if schema and "." in schema else ("", "", schema)
        return plan_scans(Trino(self._settings, catalog=catalog, schema=schema), statement.query)

    def _table(
        self, statement: Statement, scans: list[Scan], as_of: datetime | None
    ) -> TableEstimate:
        name, readings = scans[0].table, [self._reading(scan, as_of) for scan in scans]
        for reading in readings:
            self._narrow(reading, as_of)

        scale = self._growth.rows_of(name)
        factors = self._growth.columns_of(name, readings[0].table)
        small_bytes = self.small_bytes(scans[0].catalog)
        physical = physical_bytes(readings, small_bytes, scale, factors)
        is_grown = self._growth.scale != 1
        today = physical_bytes(readings, small_bytes, 1, {}) if is_grown else physical
        logical, logical_notes = _logical(statement, readings, scale)
        notes = [note for reading in readings for note in reading.notes] + logical_notes
        return TableEstimate(
            name,
            physical,
            logical,
            naive_bytes=round((today.expected_bytes or 0) * self._growth.scale),
            columns=sorted({r.column_name(id_) for r in readings for id_ in r.named_ids}),
            files=len({file for reading in readings for file in reading.expected}),
            decided_at_run_time=any(reading.is_decided_at_run_time for reading in readings),
            notes=list(dict.fromkeys(notes)),
        )

    def _reading(self, scan: Scan, as_of: datetime | None) -> Reading:
        if scan.identifier is None:
            raise NotModelledError("it is not the data of an Iceberg table")
        table = self._catalogs.files(scan.catalog, scan.identifier, scan.snapshot_id, as_of)
        return Reading(scan, table)

    def _narrow(self, reading: Reading, as_of: datetime | None) -> None:
        scan = reading.scan
        tests = run_time.partition_tests(self._trino, scan, reading.table, reading.expected)
        for field_id, domain in tests:
            if reading.narrow(field_id, domain):
                name = reading.column_name(field_id)
                reading.decide(f"Trino tests each partition's {name} at run time.")
        for join in scan.run_time_filters if reading.splits > 1 else ():
            self._apply_join(reading, join, as_of)
        if scan.row_limit is not None:
            reading.stop_at(scan.row_limit)
        if scan.may_stop_early:
            reading.decide("LIMIT can stop the scan early, at run time. BigQuery bills it all.")

    def _apply_join(self, reading: Reading, join: RunTimeFilter, as_of: datetime | None) -> None:
        name, keys = reading.column_name(join.field_id), None
        if join.source:
            source, key_id = join.source
            with suppress(NotModelledError):  # said under that table's own name
                other = self._reading(source, as_of)
                ours, theirs = reading.type_of(join.field_id), other.type_of(key_id)
                if ours == theirs or {ours, theirs} == {"int", "long"}:
                    keys = run_time.join_keys(other.table, other.expected, other.domains, key_id)
        if keys is None:
            reading.decide(
                f"A join filters {name} at run time, so Trino may read less than expected."
            )
        elif reading.narrow(join.field_id, keys):
            reading.decide(
                f"A join filters {name} at run time. Expected is with that filter, and the bound "
                "is for when it comes too late."
            )


def physical_bytes(
    readings: list[Reading], small_bytes: int, scale: float, factors: dict[int, float]
) -> Bytes:
    expected = most = 0.0
    for reading in readings:
        for file in reading.at_most:
            if (leaves := reading.leaves_in(file)) is None:
                likely = bound = scale * unopened_bytes(file, reading.table, reading.scan.read_ids)
            else:
                layout = Layout.of(file, reading.table).grown(scale, factors)
                likely = layout.expected_bytes(leaves, small_bytes)
                bound = layout.most_bytes(leaves, reading.filtered_ids, small_bytes)
            expected, most = expected + likely * reading.shares.get(file, 0), most + bound
    return Bytes(round(expected), round(most))


def _logical(
    statement: Statement, readings: list[Reading], scale: float
) -> tuple[Bytes, list[str]]:
    """BigQuery counts a column of a partition once, however many scans read it."""
    table, notes = readings[0].table, []
    targets = [r for r in readings if r.scan.is_target and statement.changes_rows]

    def billed(files_of: Callable[[Reading], Iterable[DataFile]]) -> int:
        columns: dict[DataFile, set[int]] = {}
        for reading in readings:
            named = reading.named_ids
            if reading.scan.is_target:  # Trino reads whole rows, to write them again
                words = statement.target_names
                named = {
                    id_ for id_ in named if reading.column_name(id_).split(".")[0].lower() in words
                }
            leaves = reading.table.leaves_of(named)
            for file in files_of(reading):
                columns[file] = columns[file] | leaves if file in columns else leaves
        changed = {file: target.table.leaves for target in targets for file in target.in_partitions}
        return round((logical_bytes(table, columns) + logical_bytes(table, changed)) * scale)

    try:
        most = billed(lambda reading: reading.in_partitions)
        is_clustered = any(len(r.in_clusters) < len(r.in_partitions) for r in readings)
        size = Bytes(min(billed(lambda r: r.in_clusters), most) if is_clustered else most, most)
    except NotModelledError as reason:
        return UNKNOWN, [f"Logical bytes are unknown: {reason}."]
    if targets:
        notes.append("Logical bytes add all the columns of every partition that could change.")
    return size, notes

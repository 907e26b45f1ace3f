"""What the layout rules conclude from real files in a local catalog, with no planner."""

from datetime import date
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from pyiceberg.catalog import load_catalog
from pyiceberg.table.snapshots import Operation, Summary
from pyiceberg.types import LongType

from lakebill.advice.layout.cooling import best_move
from lakebill.advice.layout.design import Design, Field
from lakebill.advice.layout.matching import Mismatch
from lakebill.advice.layout.study import Study
from lakebill.estimate.physical import SMALL_FILE_BYTES
from lakebill.estimate.planner import Scan
from lakebill.estimate.reading import Reading
from lakebill.estimate.tables import TableFiles

TABLE, DAY_SECONDS = "lake.marts.events", 86_400
DAY, TENANT, NOISE = 1, 2, 3
BY_DAY = Field(DAY, "identity")


def rows(day=1, tenant="a", count=1):
    noise = np.random.default_rng(day).integers(2**62, size=count)
    return pa.table(
        {"day": [date(2026, 1, day)] * count, "tenant": [tenant] * count, "noise": noise}
    )


@pytest.fixture
def events(tmp_path):
    catalog = load_catalog("lake", uri=f"sqlite:///{tmp_path}/c.db", warehouse=tmp_path.as_uri())
    catalog.create_namespace("marts")
    return catalog.create_table("marts.events", rows().schema)


def partition(events, column):
    with events.update_spec() as spec:
        spec.add_identity(column)


def study_of(estate, events):
    return Study(estate.open(), TABLE, TableFiles(events, events.current_snapshot()))


def reading_of(study, column, value):
    ends = {end: {"value": value, "bound": "EXACTLY"} for end in ("low", "high")}
    symbols = {column: study.table.schema.find_field(column).field_id}
    constraints = {column: {"nullsAllowed": False, "ranges": [ends]}}
    return Reading(Scan(TABLE, symbols=symbols, constraints=[constraints]), study.table)


def test_long_partition_values_are_bucketed_whole_though_their_bounds_are_cut(estate, events):
    partition(events, "tenant")
    tenants = [f"customer-account-{number}" for number in range(6)]
    for tenant in tenants:
        events.append(rows(tenant=tenant))
    estate.tile("any", reads={TABLE: 1})
    study, bucket = study_of(estate, events), Field(TENANT, "bucket[64]")

    expected = map(bucket.transform.transform(study.table.schema.find_type(TENANT)), tenants)

    assert sorted(bucket.values_in(study.table, study.files)) == sorted(expected)


@pytest.mark.parametrize(
    ("bound", "kept"), [("and t.day > date '2026-01-01'", (BY_DAY,)), ("", ())]
)
def test_a_field_that_only_the_tables_own_merge_filters_on_is_in_use(estate, events, bound, kept):
    partition(events, "day")
    events.append(rows())
    estate.tile("one", f"select noise from {TABLE} where tenant = 'a'", reads={TABLE: 1})
    estate.query(
        f"merge into {TABLE} t using arrivals s on t.noise = s.noise {bound} "
        "when matched then update set tenant = s.tenant",
        statement_type="merge",
        output_table=TABLE,
        reads={TABLE: 1},
    )

    assert study_of(estate, events).design_in_use == Design(kept)


def test_a_compaction_from_before_a_column_existed_undid_no_pruning_by_it(estate, events):
    events.append(rows())
    events.append(rows())
    with events.update_schema() as schema:
        schema.add_column("added", LongType())
    events.append(rows().append_column("added", pa.array([7])))
    snapshots = events.metadata.snapshots  # pyiceberg cannot compact
    snapshots[1] = snapshots[1].model_copy(update={"summary": Summary(Operation.REPLACE)})
    estate.tile("any", reads={TABLE: 1})
    study = study_of(estate, events)

    assert Mismatch(study, None, NOISE + 1, reading_of(study, "added", "7")).compaction is None


def test_a_reader_that_read_nothing_or_an_unknown_amount_loses_nothing(estate, events):
    events.append(rows())
    for name, gb in {"idle": 0, "unknown": None}.items():
        estate.tile(name, reads={TABLE: gb})
    study = study_of(estate, events)
    study.estate._estimator = SimpleNamespace(
        small_bytes=lambda catalog: SMALL_FILE_BYTES,
        readings=lambda *statement: [reading_of(study, "tenant", "a")],
    )

    [change] = study.best([study.design]).changes

    assert (change.shape.name, change.before_bytes, change.after_bytes) == ("idle", 0, 0)


def test_files_from_before_the_partitioning_are_not_priced_as_moved(estate, events):
    events.append(rows(day=1, count=20_000))
    partition(events, "day")
    events.append(rows(day=2, count=20_000))
    for day in range(40):
        estate.query(at=day * DAY_SECONDS, gb=0, reads={TABLE: 0})
    study = study_of(estate, events)
    plan = study.estate.plan  # at this size, the requests to move a file cost more than it saves
    study.estate.plan = plan.model_copy(
        update={"store": plan.store.model_copy(update={"requests": {}})}
    )

    [moved] = best_move(study, BY_DAY).files

    assert "day=2026-01-02" in moved.file_path

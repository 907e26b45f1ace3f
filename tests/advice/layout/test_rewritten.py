"""Rewrites of real files in a local catalog, for scans that need no planner to describe."""

from functools import partial

import numpy as np
import pyarrow as pa
import pytest
from pyiceberg.catalog import load_catalog

from lakebill.advice.layout.design import Design, Field
from lakebill.advice.layout.drafting import rewrite_draft
from lakebill.advice.layout.rewritten import Rewritten
from lakebill.advice.layout.study import Change, Outcome, Study
from lakebill.advice.layout.values import Values
from lakebill.estimate.physical import SMALL_FILE_BYTES
from lakebill.estimate.planner import Scan
from lakebill.estimate.reading import Reading
from lakebill.estimate.tables import TableFiles
from tests.estate import node

KIND, LOAD, NOISE = 1, 2, 3
ROWS, TABLE = 150_000, "lake.marts.events"
BY_KIND = Design((), Field(KIND, "identity"))


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Four loads of 1.2 MB, in each of which a fifth of the rows are of kind 1."""
    folder, draw = tmp_path_factory.mktemp("lake"), np.random.default_rng(1)
    catalog = load_catalog("lake", uri=f"sqlite:///{folder}/c.db", warehouse=folder.as_uri())
    catalog.create_namespace("marts")
    for load in range(4):
        kinds, noise = (draw.random(ROWS) < 0.2).astype(int), draw.integers(2**62, size=ROWS)
        rows = pa.table({"kind": kinds, "load": np.full(ROWS, load), "noise": noise})
        (made := catalog.create_table_if_not_exists("marts.events", rows.schema)).append(rows)
    return TableFiles(made, made.current_snapshot())


def read_share(table, design, columns, **equal):
    """Of the table's bytes."""
    constraints = {
        name: {
            "nullsAllowed": False,
            "ranges": [{end: {"value": value, "bound": "EXACTLY"} for end in ("low", "high")}],
        }
        for name, value in equal.items()
    }
    scan = Scan(TABLE, symbols={str(id_): id_ for id_ in columns}, constraints=[constraints])
    files = table.in_partitions({})
    rewritten = Rewritten(table, files, design, partial(Values, table, files))
    fetched = rewritten.fetched(Reading(scan, table), SMALL_FILE_BYTES)
    return fetched.size_bytes / sum(file.file_size_in_bytes for file in files)


def test_a_filter_reads_its_own_values_share_and_not_the_average(table):
    assert read_share(table, BY_KIND, [KIND, NOISE], kind="1") == pytest.approx(0.2, abs=0.02)


def test_a_partition_that_falls_under_the_small_file_size_is_read_whole(table):
    assert read_share(table, Design(()), [LOAD]) < 0.02
    assert read_share(table, BY_KIND, [LOAD]) == pytest.approx(0.2, abs=0.03)


def test_merging_loses_the_pruning_that_the_order_of_loads_gave(table):
    assert read_share(table, Design(()), [LOAD, NOISE], load="2") > 0.95
    by_load = Design((Field(LOAD, "identity"),))
    assert read_share(table, by_load, [LOAD, NOISE], load="2") == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize(("materialized", "statements"), [("table", 0), ("incremental", 2)])
def test_a_dbt_model_is_given_its_config_and_losers_are_named(
    estate, table, materialized, statements
):
    estate.manifest(node("model.shop.events", config={"materialized": materialized}))
    estate.tile("loser", reads={TABLE: 1})
    study = Study(estate.open(), TABLE, table)
    draft = rewrite_draft(study, Outcome(BY_KIND, 2, [Change(study.readers[0], 1, 512, 0)]), "", [])
    assert draft.steps[0].endswith("""`properties`: {'partitioning': "ARRAY['kind']"}""")
    assert len(draft.steps[1:]) == statements
    assert "The tile loser would read 512 B, from 1 B." in draft.gives_up

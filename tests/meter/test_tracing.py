import pytest
from hypothesis import given
from hypothesis import strategies as st

from lakebill.connections.calls import billed_as
from lakebill.meter.spans import read_batch, table_folder
from lakebill.meter.tracing import Clues
from tests.meter.spans import batch, opens, query, s3, span


def attribute(*batches):
    """Settle each batch by itself, the clues going through their file's form in between."""
    clues, rows = Clues(), {}
    for spans in batches:
        rows |= {row["request_id"]: row for row in clues.add([read_batch(batch(*spans))])}
        clues = Clues.model_validate_json(clues.model_dump_json())
    totals = {}
    for row in rows.values():
        whose = (row["query_id"], row["table_name"], row["operation"])
        totals[whose] = totals.get(whose, 0) + row["requests"]
    return totals


@pytest.mark.parametrize(
    ("url", "folder"),
    [
        ("http://s/lake/shop/t-1/data/day%3D1/region%3Deu/f.parquet", "s/lake/shop/t-1"),
        ("http://s/lake/shop/t-1/metadata/snap.avro", "s/lake/shop/t-1"),
        ("http://s/lake/shop/t-1/data/0101/0110/1001/10110010/day=1/f", "s/lake/shop/t-1"),
        ("http://s/lake/shop/t-1/data/f.parquet?partNumber=2&uploadId=x", "s/lake/shop/t-1"),
        ("http://s/lake?list-type=2&prefix=shop%2Ft-1%2F", "s/lake/shop/t-1"),
        ("https://lake.s/?list-type=2&prefix=shop%2Ft-1%2Fdata%2F", "lake.s/shop/t-1"),
        ("https://lake.s/data/metadata/data/f.parquet", "lake.s/data/metadata"),
        ("https://lake.s/data/hive_table/day=1/f.orc", "lake.s/data/hive_table"),
        ("http://s/lake?delete", None),
        ("", None),
    ],
)
def test_the_table_folder_of_a_request(url, folder):
    assert table_folder(url) == folder


def test_calls_are_classed_as_s3_bills_them():
    calls = {
        "GET": ["GetObject", "HeadObject"],
        "PUT": ["PutObject", "CopyObject", "UploadPart", "CompleteMultipartUpload"],
        "LIST": ["ListObjectsV2"],
        "DELETE": ["DeleteObject", "DeleteObjects", "AbortMultipartUpload"],
    }
    assert all(billed_as(call) == kind for kind, names in calls.items() for call in names)


def test_a_join_of_tables_that_swapped_names_is_not_misled_by_their_folders():
    a, b = opens(1, "a"), opens(1, "b$files")
    through = span(1, "InputFile.length", a)
    assert attribute(
        [s3(1, "HeadObject", "b-1/metadata/m", through), through, a],
        [s3(1, "GetObject", "a-2/metadata/m", b), b],
        [s3(1, "GetObject", "b-1/data/f"), s3(1, "GetObject", "b-1/data/g"), query(1, "q")],
    ) == {("q", "lake.shop.a", "GET"): 3, ("q", "lake.shop.b", "GET"): 1}


def test_behind_a_rest_catalog_the_one_table_left_owns_the_one_folder_left():
    statistics = span(
        1,
        "ConnectorMetadata.getTableStatistics",
        trino__catalog="lake",
        trino__handle="shop.a$data@7",
    )
    assert attribute(
        [opens(1, "a"), opens(1, "b"), s3(1, "GetObject", "x/metadata/m", statistics), statistics],
        [s3(1, "PutObject", "y/data/f"), query(1, "q")],
    ) == {("q", "lake.shop.a", "GET"): 1, ("q", "lake.shop.b", "PUT"): 1}


def test_with_no_evidence_the_table_is_unknown():
    spans = [opens(1, "a"), opens(1, "b"), s3(1, "GetObject", "a-1/data/f"), query(1, "q")]
    assert attribute(spans) == {("q", None, "GET"): 1}


def test_a_worker_pools_request_has_a_table_and_no_query():
    assert attribute(
        [s3(9, "GetObject", "x/metadata/manifest")],
        [opens(1, "a"), s3(1, "GetObject", "x/data/f"), query(1, "q")],
    ) == {(None, "lake.shop.a", "GET"): 1, ("q", "lake.shop.a", "GET"): 1}


def test_a_trace_that_a_client_shares_between_queries_names_neither():
    spans = [s3(1, "GetObject", "x/data/f"), query(1, "q1"), query(1, "q2")]
    assert attribute(spans) == {(None, None, "GET"): 1}


@given(st.data())
def test_order_batching_and_resending_change_nothing(data):
    spans = [query(trace, f"q{trace}") for trace in (1, 2)]
    spans += [opens(trace, f"t{trace}") for trace in (1, 2)]
    spans += [s3(trace, "GetObject", f"f{trace}/data/{n}") for trace in (1, 2) for n in range(3)]
    spans = [spans[index] for index in data.draw(st.permutations(range(len(spans))))]
    size = data.draw(st.integers(1, len(spans)))
    batches = [spans[start : start + size] for start in range(0, len(spans), size)]
    resent = batches[data.draw(st.integers(0, len(batches) - 1))]
    assert attribute(*batches, resent) == {
        ("q1", "lake.shop.t1", "GET"): 3,
        ("q2", "lake.shop.t2", "GET"): 3,
    }

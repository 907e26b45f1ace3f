"""On real Iceberg files in a local catalog. tests/advice/layout measures the saving on Trino."""

from datetime import timedelta

import numpy as np
import pyarrow as pa
import pytest
from pyiceberg.catalog import load_catalog

from lakebill.advice.rules.unread_columns import unread_columns
from lakebill.ledger import Selection
from tests.estate import NOON, dbt, node

COLUMNS = ["id", "shop", "total", "note"]
MODEL, TABLE = "model.shop.orders", "lake.marts.orders"
STAR = "select * from {{ source('raw', 'large') }}\n"


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("lake"), np.random.default_rng(1)
    properties = {"uri": f"sqlite:///{folder}/catalog.db", "warehouse": folder.as_uri()}
    catalog = load_catalog("lake", **properties)
    for name, rows in {"raw.large": 160_000, "raw.small": 50_000, "marts.orders": 1}.items():
        catalog.create_namespace_if_not_exists(name.partition(".")[0])
        table = pa.table({column: draw.integers(2**62, size=rows) for column in COLUMNS})
        catalog.create_table(name, table.schema).append(table)
    return properties


@pytest.fixture
def shop(estate, catalog):
    def query(sql, table, columns, **fields):
        query_id = estate.query(sql, default_schema="lake.marts", **fields)
        scan = {"table_name": table, "column_names": columns, "scanned_bytes": 10**9}
        estate.ledger.add(
            "scans", [scan | {"source": "trino", "query_id": query_id, "created_at": NOON}]
        )

    def build(code=STAR, source="large", **config):
        estate.write("models/orders.sql", code)
        fields = {"raw_code": code, "original_file_path": "models/orders.sql", "config": config}
        estate.manifest(node(MODEL, **fields))
        select = code.replace("{{ source('raw', 'large') }}", f"raw.{source}").partition("{%")[0]
        sql, kind = f"create table orders__dbt_tmp as ({select})", "create_table_as"
        if config.get("materialized") == "incremental":
            view = dbt(MODEL, f"create view orders__dbt_tmp as {select}")
            estate.query(view, statement_type="ddl", gb=0, default_schema="lake.marts")
            sql, kind = (
                "merge into orders using orders__dbt_tmp on true when matched then delete",
                "merge",
            )
        query(
            dbt(MODEL, sql), f"lake.raw.{source}", COLUMNS, statement_type=kind, output_table=TABLE
        )

    estate.build = build
    estate.read = lambda sql, *columns, **fields: query(sql, TABLE, list(columns), **fields)
    estate.found = lambda **options: estate.findings(
        unread_columns, catalog="lake", catalog_properties=catalog, **options
    )
    return estate


def patched(finding):
    [text] = finding.patch.texts.values()
    return text


def test_a_star_becomes_the_columns_that_are_read(shop):
    shop.build()
    shop.read("select shop from orders", "shop")
    [found] = shop.found()
    assert (found.subject, patched(found)) == ("model orders", STAR.replace("*", "shop"))
    # Three of four equal columns, of a GB a day at USD 5 a TB.
    assert float(found.monthly_saving) == pytest.approx(0.75 * 30 * 0.005, rel=0.02)


def test_an_incremental_model_keeps_its_key_and_watermark_and_still_runs(shop):
    watermark = (
        "{% if is_incremental() %} where total > (select max(total) from {{ this }}) {% endif %}"
    )
    shop.build(STAR + watermark, materialized="incremental", unique_key="id")
    shop.read("select shop from orders", "shop")
    [found] = shop.found()
    assert 'on_schema_change="append_new_columns"' in patched(found)
    assert "select id, shop, total from" in patched(found)


def test_columns_that_its_own_order_counts_past_stay(shop):
    shop.build("select id, shop, total, note from {{ source('raw', 'large') }} order by 2")
    shop.read("select total from orders", "total")
    [found] = shop.found()
    assert patched(found).startswith("select id, shop, total from")


def test_a_reader_outside_the_period_advised_on_keeps_its_column(shop):
    shop.read("select note from orders", "note", at=-3_600)
    shop.build()
    shop.read("select shop from orders", "shop")
    [found] = shop.found(workload=Selection(since=NOON - timedelta(minutes=1)))
    assert patched(found).startswith("select shop, note from")


@pytest.mark.parametrize(
    ("sql", "written"),
    [
        ("insert into pg.marts.orders select * from orders", "pg.marts.orders"),
        ("insert into orders values (1, 2, 3, 4)", TABLE),
    ],
)
def test_a_copy_to_a_namesake_or_another_writer_needs_every_column(shop, sql, written):
    shop.build()
    shop.read("select shop from orders", "shop")
    shop.query(sql, statement_type="insert", output_table=written, default_schema="lake.marts")
    assert not shop.found()


def test_a_union_gets_the_list_as_a_step(shop):
    shop.build(f"{STAR} union all {STAR}")
    shop.read("select shop from orders", "shop")
    [found] = shop.found()
    assert (found.patch, found.steps[0]) == (None, "Select only: shop")


@pytest.mark.parametrize(
    ("build", "reader"),
    [
        pytest.param(
            {"source": "small"}, "select shop from orders", id="files that are read whole"
        ),
        pytest.param({}, "select * from orders", id="a reader of everything"),
        pytest.param({}, None, id="no reader, which is another rule's"),
        pytest.param({"contract": {"enforced": True}}, "select shop from orders", id="a contract"),
        pytest.param({"access": "public"}, "select shop from orders", id="other projects"),
        pytest.param(
            {"code": STAR.replace("*", "distinct *")}, "select shop from orders", id="distinct"
        ),
        pytest.param(
            {"code": f"{STAR} where id + total < note"}, "select shop from orders", id="filtered"
        ),
    ],
)
def test_near_misses(shop, build, reader):
    shop.build(**build)
    if reader:
        shop.read(reader, "shop")
    assert not shop.found()

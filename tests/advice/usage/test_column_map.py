import json

import pytest

from lakebill.advice.usage.column_map import column_map
from lakebill.errors import LakebillError
from tests.estate import dbt, node

ORDERS = "lake.marts.orders"
BUILD = "create table orders as select id, shop, total, note, day, audit from raw.feed"


@pytest.fixture
def shop(estate):
    def query(text, **fields):
        estate.query(text, default_schema="lake.marts", **fields)

    feed = {"lake.raw.feed": 1}
    query(BUILD, statement_type="create_table_as", output_table=ORDERS, reads=feed)
    query(
        "create view recent as select id as n, total, audit, day from orders",
        statement_type="ddl",
        gb=0,
    )
    for day in (1, 2, 3):
        sql = f"select sum(total) from recent where day = {day}"
        query(sql, tags=["tile=takings"], reads={ORDERS: 1})
    joining = "select s.town from marts.orders o join shops s on o.shop = s.id"
    query(joining, user_name="mira@example.com", reads={ORDERS: 1, "lake.marts.shops": 0})
    estate.ask = query
    return estate


def columns(estate, table="orders"):
    [found] = column_map(estate.open(), table).tables
    return {column.name: column for column in found.columns}


def test_reads_filters_and_joins_are_counted_through_views(shop):
    found = columns(shop)
    counts = {
        n: (c.status, c.read_queries, c.filter_queries, c.join_queries) for n, c in found.items()
    }
    assert counts == {
        "id": ("referenced", 0, 0, 0),
        "shop": ("read", 1, 0, 1),
        "total": ("read", 3, 0, 0),
        "note": ("unread", 0, 0, 0),
        "day": ("read", 3, 3, 0),
        "audit": ("referenced", 0, 0, 0),
    }
    readers = [(reader.name, reader.queries) for reader in found["total"].readers]
    assert readers == [("tile takings", 3), ("view lake.marts.recent", 0)]
    assert found["total"].stored_bytes is None


@pytest.mark.parametrize(
    ("sql", "fields", "status"),
    [
        ("select * from orders", {}, "read"),
        ("select count(*) from (select * from orders)", {}, "unread"),
        ("select note from raw.orders", {}, "unread"),
        ("select note from orders", {"client": "lakebill"}, "unread"),
        ("analyze orders", {"statement_type": "other", "reads": {ORDERS: 1}}, "unread"),
        ("select note from cached.marts.orders", {}, "referenced"),
        ("select ((( from orders", {}, "referenced"),
        ("select 1 from a_view_never_seen", {"reads": {ORDERS: 1}}, "referenced"),
        ("create view v as select * from orders", {"statement_type": "ddl", "gb": 0}, "referenced"),
    ],
)
def test_a_column_is_unread_only_if_nothing_might_need_it(shop, sql, fields, status):
    shop.ask(sql, **fields)
    assert columns(shop, ORDERS)["note"].status == status


REF = "{{ ref('orders') }}"


@pytest.mark.parametrize(
    ("child", "fields", "status"),
    [
        ("model", {"raw_code": f"select note from {REF}"}, "referenced"),
        ("model", {"raw_code": f"select count(*), max(id) from {REF}"}, "unread"),
        ("model", {"raw_code": f"select * from {REF}"}, "referenced"),
        ("model", {"raw_code": f"select {{{{ some_columns() }}}} from {REF}"}, "referenced"),
        (
            "model",
            {"raw_code": f"select * from {REF}", "config": {"materialized": "view"}},
            "unread",
        ),
        ("model", {"compiled_code": f"select id from (select * from {ORDERS})"}, "unread"),
        (
            "model",
            {
                "compiled_code": f"select id from {ORDERS}",
                "raw_code": f"select id from {REF} {{% if x %}} where note > '' {{% endif %}}",
            },
            "referenced",
        ),
        (
            "test",
            {"test_metadata": {"name": "unique", "kwargs": {"column_name": "note"}}},
            "referenced",
        ),
        ("test", {"test_metadata": {"name": "unique", "kwargs": {"column_name": "id"}}}, "unread"),
        ("exposure", {}, "referenced"),
    ],
)
def test_a_dbt_child_counts_though_it_never_ran(shop, child, fields, status):
    shop.manifest(
        node("model.shop.orders"), node(f"{child}.shop.child", ["model.shop.orders"], **fields)
    )
    assert columns(shop)["note"].status == status


def test_a_models_own_merge_is_not_a_reader(shop):
    shop.manifest(node("model.shop.orders"))
    merge = "merge into orders d using s on d.id = s.id when matched then update set note = d.note"
    shop.ask(dbt("model.shop.orders", merge), statement_type="merge", reads={ORDERS: 1})
    assert columns(shop)["note"].status == "unread"


def test_athenas_history_has_its_tables_only_in_its_sql(estate):
    estate.query("select a from logs where b = 1", source="athena", default_schema="glue.web")
    [table] = column_map(estate.open()).tables
    assert (table.name, table.scanned_bytes, table.lists_every_column) == (
        "glue.web.logs",
        None,
        False,
    )
    assert [(column.name, column.filter_queries) for column in table.columns] == [
        ("a", 0),
        ("b", 1),
    ]


def test_sql_too_deep_to_follow_keeps_every_column(shop):
    steps = ", ".join(f"w{n + 1} as (select * from w{n})" for n in range(1_000))
    shop.ask(f"with w0 as (select * from orders), {steps} select id from w1000")
    assert columns(shop)["note"].status == "referenced"


def test_a_table_last_made_from_itself_has_only_the_columns_that_are_named(shop):
    again = "create or replace table orders as select * from orders"
    shop.ask(again, at=60, statement_type="create_table_as", output_table=ORDERS)
    assert list(columns(shop)) == ["day", "shop", "total"]


def test_bigquerys_history_is_read_in_its_own_dialect_without_its_result_tables(estate):
    sql = (
        'select kind from `my-app.web.logs` where path = "/" qualify rank() over (order by at) = 1'
    )
    result = "my-app._3fa9.anon77e2"
    estate.query(sql, source="bigquery", reads={"my-app.web.logs": None}, output_table=result)
    [table] = column_map(estate.open()).tables
    assert [column.name for column in table.columns] == ["at", "kind", "path"]


def test_an_unknown_table_is_refused_with_the_nearest_name(shop):
    with pytest.raises(LakebillError, match=r"Did you mean lake\.marts\.orders"):
        column_map(shop.open(), "ordrs")


def test_the_command(shop, lakebill):
    shop.save()
    text = lakebill("columns", 'Marts."Orders"').stdout
    assert "lake.marts.orders: read by 4 queries" in text
    assert "note    unknown     0         0       0  nothing\n" in text
    assert "mira@" not in text
    document = json.loads(lakebill("columns", "--json", "--limit", 1).stdout)
    assert (document["tables"][0]["name"], document["tables_left_out"]) == (ORDERS, 2)
    assert document["tables"][0]["scanned_bytes"] == 4 * 10**9

"""Each query is run in DuckDB on the table's rows, and again on the summary made for it."""

import duckdb
import pytest
from sqlglot import exp, parse_one

from lakebill.advice.layout.rollup import CannotServeError, Summary, serve

TYPES = {"shop": "int", "day": "int", "buyer": "long", "paid": "long", "tax": "decimal(9, 2)"}


@pytest.fixture(scope="module")
def db():
    db = duckdb.connect()
    db.execute("""
        CREATE TABLE sales AS SELECT
            nullif(i % 4, 3) AS shop, i % 5 AS day, i % 7 AS buyer,
            if(i % 4 = 1, NULL, i) AS paid, 0.25 * i AS tax
        FROM range(300) AS r (i);
        CREATE TABLE shops AS
        FROM (VALUES (0, 'x', 2), (0, 'y', 3), (1, 'x', 4)) v (shop, town, rate)
    """)
    return db


def served(sql, summary):
    query = parse_one(sql, dialect="trino")
    return serve(query, "lake.s", "lake.s.sales", TYPES, summary, exp.table_("summary"))


def rows(db, query):
    return sorted(db.sql(query.sql("duckdb")).fetchall(), key=repr)


CASES = {
    "select shop, count(*), count(paid), sum(paid) from sales group by shop": "shop",
    "select count(*), count_if(paid > 5), max(paid) from sales where day = 2": "day",
    "select count(*), sum(paid), avg(paid) from sales where day = 99": "day",
    "select shop, 100 / avg(paid), min(tax) from sales group by 1 having count(*) > 1": "shop",
    "select town, sum(f.paid * 2) from sales f join shops s on s.shop = f.shop group by 1": "shop",
    "select town, count(1), max(rate) from sales left join shops using (shop) group by 1": "shop",
    "select day % 2, sum(paid) filter (where buyer = 1) from sales group by day % 2": "day % 2",
    "select day + 1, sum(paid) as paid from sales group by day order by paid limit 2": "day",
    "select day, sum(sum(paid)) over (order by day) from sales group by day": "day",
    "select day, rank() over (partition by count(*) order by day) from sales "
    "where buyer < 2 group by day": "buyer, day",
    "select day, rank() over w from sales where buyer < 2 group by day "
    "window w as (order by count(paid))": "buyer, day",
    "select day + 1, count(*) from sales group by (day + 1)": "day + 1",
    "select shop, day, sum(paid) from sales group by rollup (shop, day)": "day, shop",
    "select day, count(distinct buyer), count(*) from sales group by day": "buyer, day",
    "select sum(paid) from sales where if(day > 2, 1, 0) = 1": "day",
    "with w as (select day, sum(paid) as n from sales group by 1) select max(n) from w": "day",
}


@pytest.mark.parametrize(("sql", "grain"), CASES.items())
def test_the_summary_gives_the_same_answer(db, sql, grain):
    after = served(sql, summary := Summary())
    db.execute(f"CREATE OR REPLACE TABLE summary AS {summary.query(exp.table_('sales')).sql()}")
    assert rows(db, after) == rows(db, parse_one(sql, dialect="trino"))
    assert ", ".join(sorted(part.sql() for part in summary.grain)) == grain


def test_one_summary_serves_them_all(db):
    summary = Summary()
    after = {sql: served(sql, summary) for sql in CASES}
    db.execute(f"CREATE OR REPLACE TABLE summary AS {summary.query(exp.table_('sales')).sql()}")
    for sql, query in after.items():
        assert rows(db, query) == rows(db, parse_one(sql, dialect="trino")), sql


def test_a_result_with_no_name_keeps_the_one_that_trino_gives_it():
    after = served("select shop, day % 2, count(*) from sales group by 1, 2", Summary())
    assert after.named_selects[:2] == ["shop", "_col1"]


def test_the_clock_is_never_stored():
    sql = "select sum(paid) from sales where date_diff('day', day, current_date) < 7"
    served(sql, summary := Summary())
    assert list(summary.grain.values()) == ["day"]


@pytest.mark.parametrize(
    "sql",
    [
        "select * from sales",
        "select paid from sales where day = 1",
        "select sum(paid) over (partition by day) from sales",
        "select approx_percentile(paid, 0.5) from sales",
        "select approx_distinct(buyer) from sales",
        "select stddev(paid) from sales group by day",
        "select geometric_mean(paid) from sales group by day",
        "select avg(tax) from sales",
        "select max(paid, 3) from sales",
        "select max_by(day, paid) from sales",
        "select sum(paid * rate) from sales join shops using (shop)",
        "select sum(rate) from sales join shops using (shop)",
        "select sum(paid * random()) from sales",
        "select sum(paid) from sales where random() < 0.5",
        "select town, count(*) from shops left join sales using (shop) group by 1",
        "select town, count(*) from sales right join shops using (shop) group by 1",
        "select count(*) from sales a join sales b using (buyer)",
        "select count(*) from sales tablesample bernoulli (10)",
        "select count(*) from sales f where exists (select 1 from shops where rate = f.paid)",
        "select count(*) from sales cross join unnest(array[paid]) as u (n)",
        "with sales as (select * from a_view_of_sales) select sum(paid) from sales",
        "select sum(n) from (select paid as n from sales)",
    ],
)
def test_what_needs_the_rows_themselves_is_not_served(sql):
    with pytest.raises(CannotServeError):
        served(sql, Summary())

"""Which columns a statement needs. DuckDB checks the answer, on tables that have only those."""

import duckdb
import pytest
import sqlglot

from lakebill.advice.usage.relations import EVERY, Table
from lakebill.advice.usage.statement import relation_of

TABLES = {"t": ["k", "a", "b", "c"], "u": ["k", "x", "y", "z"]}


def relation(sql, *, known=True, dialect="trino"):
    def find(table):
        columns = TABLES[table.name] if known else None
        return Table(table.name, columns or (), lambda: columns)

    return relation_of(sqlglot.parse_one(sql, dialect=dialect), find)


def spelled(columns):
    found = {(t, c) for t, name in columns for c in TABLES[t] if name in (c, EVERY)}
    return " ".join(sorted(f"{table}.{column}" for table, column in found))


ALL_OF_T = "t.a t.b t.c t.k"
# The statement, what it reads, and what has to exist if that is more.
QUERIES = [
    ("select a from t where b > 1", "t.a t.b", None),
    ("select * from t", ALL_OF_T, None),
    ("select count(*) from (select * from t where b > 1)", "t.b", None),
    ("with w as (select * from t) select a from w", "t.a", None),
    ("with w as (select a, b from t) select a from w", "t.a", "t.a t.b"),
    ("with idle as (select x from u) select a from t", "t.a", "t.a u.x"),
    ("with t as (select x as a from u) select a from t", "u.x", None),
    ("with t as (select * from t where c = 1) select a from t", "t.a t.c", None),
    ("select a, x from t join u using (k)", "t.a t.k u.k u.x", None),
    ("select a from (t join u on t.k = u.y)", "t.a t.k u.y", None),
    ("select v.a from (select t.*, x from t, u) as v", "t.a", "t.a u.x"),
    ("select a from (select distinct * from t)", ALL_OF_T, None),
    ("select a from (select a, b, sum(c) as s from t group by 1, 2)", "t.a t.b", "t.a t.b t.c"),
    ("select a from (select a, b + 1 as n from t order by n limit 3)", "t.a t.b", None),
    (
        "select a from (select * from t union all select * from u)",
        "t.a u.x",
        f"{ALL_OF_T} u.k u.x u.y u.z",
    ),
    ("select a from (select a, b from t union select x, y from u)", "t.a t.b u.x u.y", None),
    ("select p from (select * from t) as v (o, p, q, r)", "t.a", ALL_OF_T),
    ("select a from t where exists (select * from u where x = b)", "t.a t.b u.x", None),
    ("select a from t where b in (select y from u)", "t.a t.b u.y", None),
    ("select (select max(x) from u where u.k = t.c) from t", "t.c u.k u.x", None),
    ("select e from t cross join unnest(array[b]) as n (e)", "t.b", None),
    ("select l.v from t, lateral (select b + 1 as v) as l", "t.b", None),
    (
        "select a from (select *, rank() over (partition by k order by b) as n from t) where n = 1",
        "t.a t.b t.k",
        None,
    ),
    ("select sum(a) filter (where b > 1) from t having max(c) > 0", "t.a t.b t.c", None),
    ('SELECT "T"."A" FROM t AS "T"', "t.a", None),
]


@pytest.mark.parametrize(("sql", "read", "to_compile"), QUERIES)
def test_what_is_read_and_what_has_to_exist(sql, read, to_compile):
    assert spelled(relation(sql).uses().read) == read
    assert spelled(relation(sql).uses(to_compile=True).read) == (to_compile or read)


@pytest.mark.parametrize("known", [True, False])
def test_no_answer_changes_when_every_other_column_is_dropped(known):
    db = duckdb.connect()

    def answer(sql, columns):
        for table, names in TABLES.items():
            kept = [
                f"(i * {at + 2}) % 5 AS {n}"
                for at, n in enumerate(names)
                if f"{table}.{n}" in columns
            ]
            listed = ", ".join(kept) or "1 AS other"
            db.execute(f"CREATE OR REPLACE TABLE {table} AS SELECT {listed} FROM range(9) r (i)")
        return sorted(db.sql(sqlglot.transpile(sql, "trino", "duckdb")[0]).fetchall())

    every = spelled({("t", EVERY), ("u", EVERY)})
    for sql, *_ in QUERIES:
        needed = spelled(relation(sql, known=known).uses(to_compile=True).read)
        assert answer(sql, needed) == answer(sql, every), sql


@pytest.mark.parametrize(
    ("sql", "read"),
    [
        ("create table n as select a from t", "t.a"),
        ("insert into n select * from t", ALL_OF_T),
        ("update t set a = b where c = 1", "t.b t.c"),
        ("delete from t where a in (select x from u)", "t.a u.x"),
        (
            "merge into t using u on t.k = u.k when matched and b = 1 then update set a = u.x "
            "when not matched then insert (c) values (u.y)",
            "t.b t.k u.k u.x u.y",
        ),
        ("select a.field from t", "t.a"),
        ("select transform(a, e -> e + b) from t", "t.a t.b"),
        ("select a from t natural join u", f"{ALL_OF_T} u.k u.x u.y u.z"),
        ("select 1 from table(f(input => table(t)))", ALL_OF_T),
        (
            "select m from t match_recognize (measures last(a) as m pattern (p) define p as b > 1)",
            ALL_OF_T,
        ),
        (
            "with recursive r (n, m) as (select a, b from t union all select n + m, m from r) "
            "select n from r",
            "t.a t.b",
        ),
    ],
)
def test_statements_that_only_trino_runs(sql, read):
    assert spelled(relation(sql).uses().read) == read


def test_bigquerys_altered_stars_and_whole_rows_count_for_all_they_might_need():
    replaced = relation("select a from (select * replace (b as a) from t)", dialect="bigquery")
    assert {("t", "b")} <= replaced.uses().read
    whole = relation("select to_json_string(t) from t", dialect="bigquery")
    assert spelled(whole.uses().read) == ALL_OF_T


def test_filters_and_joins_are_followed_through_aliases():
    uses = relation("""
        with w as (select k as id, a + 1 as more, b, rank() over (order by c) as n from t)
        select y from w, u where w.id = u.k and (more > 1 or not z = 2) and n = 1
    """).uses()
    assert spelled(uses.joined) == "t.k u.k"
    assert spelled(uses.filtered) == "t.a u.z"


def test_a_name_that_could_be_either_tables_counts_for_both():
    assert relation("select a from t, u", known=False).uses().read == {("t", "a"), ("u", "a")}


def test_time_stays_linear_where_each_cte_reads_the_last_twice_or_unions_are_many():
    steps = (f"w{n + 1} as (select l.a + r.a as a from w{n} l, w{n} r)" for n in range(40))
    doubling = f"with w0 as (select a from t), {', '.join(steps)} select 1 from w40 where a = 1"
    assert spelled(relation(doubling).uses().filtered) == "t.a"
    assert spelled(relation(" union all ".join(["select b from t"] * 1_500)).uses().read) == "t.b"

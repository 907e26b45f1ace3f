from datetime import datetime

import pytest

from lakebill.errors import LakebillError
from lakebill.sqltext.statement import MAX_CHARACTERS, parse_statement


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("/* a; */ -- b\n Select ';' ;; -- c", "select"),
        ("(values 1)", "select"),
        ("with a as (select 1) table a", "select"),
        ("merge into t using s on true when matched then delete", "merge"),
        ("create or replace table t with (a = cast(1 as int)) as select 1", "create_table_as"),
        ("create table t as select 1 with no data", None),
        ("create table t (a int)", None),
        ("create view v as select 1", None),
        ("analyze select 1", None),
        ("explain analyze select 1", None),
        ("drop table t", None),
    ],
)
def test_kind(text, kind):
    assert parse_statement(text).kind == kind


def test_only_the_query_of_a_new_table_is_planned():
    statement = parse_statement("create table t (a) as select 1 -- one\n with data;")

    assert statement.query == "SELECT * FROM ( select 1 -- one\n \n)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("-- nothing\n;", "no SQL"),
        ("select 1; drop table t", "more than one statement"),
        ("select 'open", "never ends"),
        ("select * from {{ ref('a') }}", "dbt compile"),
        ("{% set a = 1 %} select 1", "dbt compile"),
        pytest.param("x" * (MAX_CHARACTERS + 1), "characters", id="long"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(LakebillError, match=cause):
        parse_statement(text)


def test_a_target_is_not_read_for_what_is_assigned_or_is_the_sources():
    statement = parse_statement("""
        merge into x.y as t using (select h from z) s on t.key = s.i and 'quoted' = "Named"
        when matched then update set a = b, c = if(d = 1, 'delete', 2)
        when not matched then insert (e, f) values (g, 1)""")

    assert statement.target_names & {*"abcdefghi", "key", "quoted", "named"} == {
        *"bd",
        "key",
        "named",
    }
    assert statement.changes_rows
    assert not parse_statement("""insert into "update" values ('delete')""").changes_rows


def test_a_recorded_statement_gets_its_clock_and_its_view_back():
    view = parse_statement('create or replace view "a"."B" security definer as select 1')
    merge = parse_statement("merge into t using a.b s on now() > current_date or x = 'now()'")

    ran = merge.as_it_ran(datetime.fromisoformat("2026-10-05T06:00"), {view.view_name: view.body})

    assert ran == (
        "merge into t using ( select 1\n) s on TIMESTAMP '2026-10-05 06:00:00.000 UTC' "
        "> DATE '2026-10-05' or x = 'now()'"
    )


@pytest.mark.parametrize(
    ("clock", "kind"),
    [("current_timestamp(6)", "timestamp(6) with time zone"), ("localtimestamp", "timestamp(3)")],
)
def test_any_other_clock_is_stopped_in_its_own_type(clock, kind):
    ran_at = datetime.fromisoformat("2026-10-05T06:00")

    ran = parse_statement(f"select now from t where at < {clock}").as_it_ran(ran_at, {})

    stopped = f"CAST(TIMESTAMP '2026-10-05 06:00:00.000 UTC' AS {kind})"
    assert ran == f"select now from t where at < {stopped}"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give a FILE"),
        (["absent.sql"], "Cannot read absent.sql"),
        (["wide.sql"], "Save it as UTF-8"),
        (["q.sql", "--scale", "nan"], "--scale must be"),
        (["q.sql", "--plan", "cluster"], "bills time"),
        (["q.sql", "--recorded"], "takes no FILE"),
        (["q.sql"], "LAKEBILL_TRINO_URL"),
    ],
)
def test_the_command_refuses_before_it_connects(lakebill, tmp_path, arguments, cause):
    (tmp_path / "q.sql").write_text("select 1")
    (tmp_path / "wide.sql").write_text("select 1", encoding="utf-16")

    done = lakebill("estimate", *arguments)

    assert done.returncode == 2
    assert cause in done.stderr

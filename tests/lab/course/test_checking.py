"""What an attendee can put in a file, and what the check then says."""

from pathlib import Path

import pytest

from lakebill.connections.trino import Trino, quote_literal
from lakebill.lab.course.answers import on_fewer_rows
from lakebill.lab.course.chapter import find_chapter
from lakebill.lab.course.project import Project
from lakebill.lab.course.sitting import RUNS
from lakebill.lab.course.verdict import Verdict
from lakebill.lab.course.workbook import Workbook
from tests.lab.course.taking import failing, lakebill

TILE = Path("sql/tiles/uk_store_week.sql")
SAME = "the tile shows the same rows"


def test_a_cte_that_is_named_like_the_table_is_not_cut():
    sql = "WITH fact AS (SELECT b FROM raw.fact) SELECT b FROM fact"

    assert on_fewer_rows(sql, {"fact": "a > 1"}).count("a > 1") == 1


def test_a_table_is_cut_however_it_is_named():
    sql = 'SELECT f.a, fact.a FROM lake.ch01."FACT" AS f, fact, dim'

    assert on_fewer_rows(sql, {"fact": "a > 1"}) == (
        'SELECT f.a, fact.a FROM (SELECT * FROM lake.ch01."FACT" WHERE a > 1) AS f, '
        "(SELECT * FROM fact WHERE a > 1) AS fact, dim"
    )


def test_a_script_is_split_only_at_real_semicolons(tmp_path):
    (tmp_path / "a.sql").write_bytes(b"\xef\xbb\xbf-- a; b\r\nselect ';';;\r\nselect 2; -- end")

    assert Project(None, "", tmp_path, "").script("a.sql") == ["select ';'", "select 2"]


def test_a_check_that_requires_nothing_does_not_pass():
    assert not Verdict().passed


def solved(number, work_dir):
    assert lakebill("start", number).exit_code == 0
    workbook = Workbook(find_chapter(number), work_dir)
    workbook.solve()
    return workbook


@pytest.mark.stack
def test_the_right_answer_pasted_as_values_fails(small_lab, running_stack):
    workbook = solved(1, small_lab)
    answer = Trino(running_stack, schema="ch01").run((workbook.folder / TILE).read_text())
    rows = ", ".join(
        f"({quote_literal(town)}, {', '.join(f'BIGINT {str(n)!r}' for n in figures)})"
        for town, *figures in answer.rows
    )
    (workbook.folder / TILE).write_text(
        f"select cast(town as varchar) as town, lines, units, gross_minor from (values {rows}) "
        "as pasted (town, lines, units, gross_minor) order by 1"
    )

    wrong = failing(workbook.chapter)
    assert list(wrong) == [SAME]
    assert "today's rows only" in wrong[SAME]


@pytest.mark.stack
def test_a_file_as_an_editor_saves_it_passes(small_lab):
    workbook = solved(1, small_lab)
    sql = (workbook.folder / TILE).read_text().rstrip().replace("\n", "\r\n")
    (workbook.folder / TILE).write_bytes(f"\ufeff{sql}; -- done\r\n".encode())

    assert failing(workbook.chapter) == {}


@pytest.mark.stack
@pytest.mark.parametrize(
    ("number", "path", "text", "condition", "says"),
    [
        (1, TILE, "select\nnope from dim_store", RUNS, "line 2:1: Column 'nope'"),
        (1, TILE, "select 'open", RUNS, "never ends"),
        (1, TILE, "", RUNS, TILE.name),
        (1, TILE, "drop table dim_store", RUNS, "must hold a SELECT"),
        (1, TILE, "select town from dim_store order by 1", SAME, "different columns"),
        (4, "models/marts/fct_refund.sql", "select {{ ref('x' }}", RUNS, "fct_refund.sql"),
        (4, "models/marts/fct_refund.sql", "select nope", RUNS, "Column 'nope'"),
        (4, "dbt_project.yml", "name: [", RUNS, "Syntax error"),
    ],
)
def test_a_broken_file_is_a_readable_failure(small_lab, number, path, text, condition, says):
    workbook = solved(number, small_lab)
    (workbook.folder / path).write_text(text)

    assert says in failing(workbook.chapter)[condition]

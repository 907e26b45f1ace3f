from itertools import combinations
from pathlib import Path

import pytest

from lakebill.advice.usage.select_list import drop_columns
from lakebill.patching import NoSafePatchError, Patch, SqlTemplate, TextFile

STAR = ["a", "b", "c"]


def patched(text, dropped, names=None):
    template = SqlTemplate(TextFile(Path("model.sql"), text))
    items = template.tree.selects
    names = names or [STAR if item.is_star else [item.output_name] for item in items]
    return Patch.of(*drop_columns(template, names, dropped)).texts[template.file]


@pytest.mark.parametrize(
    ("before", "dropped", "after"),
    [
        ("select * from {{ ref('t') }}", "b", "select a, c from {{ ref('t') }}"),
        ("select t.*, 1 as d from t", "ad", "select t.b, t.c from t"),
        ("select t.*, 1 as d from t", "abc", "select 1 as d from t"),
        ("select\r\n  *\r\nfrom t\r\n", "b", "select\r\n  a,\r\n  c\r\nfrom t\r\n"),
        ("\ufeffselect a, f(x, y) as b, c from t;", "b", "\ufeffselect a, c from t;"),
        ("create table n as (select * from t)", "c", "create table n as (select a, b from t)"),
        (
            "with w as (select * from t)\nselect * from w",
            "a",
            "with w as (select * from t)\nselect b, c from w",
        ),
        (
            "select\n    a, -- first, of all\n    -- about b\n    b,\n    c -- last\nfrom t",
            "c",
            "select\n    a, -- first, of all\n    -- about b\n    b\nfrom t",
        ),
        ("select\n    a\n  , b\n  , c\nfrom t", "b", "select\n    a\n  , c\nfrom t"),
        (
            "select\n  a,\n  case\n    when x then {{ var('v') }}\n  end as b,\n  c\nfrom t",
            "b",
            "select\n  a,\n  c\nfrom t",
        ),
    ],
)
def test_only_the_list_changes(before, dropped, after):
    assert patched(before, set(dropped)) == after


def test_a_long_list_gets_a_line_each_and_odd_names_are_quoted():
    names = ["order", "unit price", "x" * 70, "unread"]
    assert patched("select * from t", {"unread"}, [names]) == (
        f'select\n    "order",\n    "unit price",\n    {"x" * 70} from t'
    )


@pytest.mark.parametrize("comma", [", ", ",", ",\n  ", "\n  , ", " , -- why, not\n", ", {# , #} "])
def test_any_columns_can_go_however_the_list_is_written(comma):
    for dropped in (set(some) for n in (1, 2, 3) for some in combinations("abcd", n)):
        text = patched(f"select {comma.join('abcd')}\nfrom t", dropped)
        left = SqlTemplate(TextFile(Path("model.sql"), text)).tree
        assert left.named_selects == sorted(set("abcd") - dropped), text
        assert text.count(",") - text.count("why,") - text.count("# ,") == 3 - len(dropped)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("select a, b from t union all select a, b from u", [["a"], ["b"]]),
        ("select {{ dbt_utils.star(ref('t')) }} from t", [["a"], ["b"]]),
        ("select a, {% if x %} b, {% endif %} c from t", [["a"], ["b"], ["c"]]),
        ("select a, renamed from t", [["a"], ["b"]]),
    ],
)
def test_a_list_that_is_not_plainly_the_one_that_ran_is_left_alone(text, names):
    with pytest.raises(NoSafePatchError):
        patched(text, {"b"}, names)

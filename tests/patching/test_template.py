import pytest
from sqlglot import exp, parse_one

from lakebill.patching import NoSafePatchError, Patch, SqlFiles, set_config


def result(*edits):
    [text] = Patch.of(*edits).texts.values()
    return text


@pytest.mark.parametrize(
    "condition",
    [
        "date(f.ts AT TIME ZONE 'Europe/London') between date '2026-01-01' and current_date",
        "cast(a as decimal(10, 2)) /* why */ > -1",
        "current_date - interval '3' day <= cast(\"Ts\" as date)",
        "d >= date '{{ var(\"day\") }}' - interval '{{ var('n', {'a': 1}['a']) }}' day",
        "d >= {{ since('}}') }}",
        "x not in (1, 2)",
        "x is not null",
        "extract(year from ts) = 2026",
    ],
)
def test_a_condition_is_found_as_it_is_written(template, condition):
    model = template(
        "\ufeff{{ config(a='x') }} {# it's \u00e9 #}\r\n{% set n = 1 %}{% set m %}'{% endset %}\r\n"
        f"select * from {{{{ ref('t') }}}} f where a = 1 and {condition} -- end\r\n; -- bye"
    )
    assert model.text_of(model.tree.args["where"].this.expression) == condition


def test_a_like_pattern_is_not_the_start_of_a_tag(template):
    model = template("select * from t where a like '{%' and b in (" + "'x', " * 500 + "'{{')")
    assert model.text_of(model.tree.find(exp.Like)) == "a like '{%'"


def test_select_lists_and_tables_are_found(template):
    model = template("select *, t.*, count(*) n from {{ ref('t') }} as t join (select 1) u on true")
    assert list(map(model.text_of, model.tree.selects)) == ["*", "t.*", "count(*) n"]
    assert model.text_of(model.tree.args["from_"].this) == "{{ ref('t') }} as t"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("select a from t", "select a from t where X"),
        ("SELECT a FROM t;", "SELECT a FROM t WHERE X;"),
        ("select a\nfrom t -- all\ngroup by a", "select a\nfrom t -- all\nwhere X\ngroup by a"),
        ("select a\n  from t\n  where b\n", "select a\n  from t\n  where b\n      and X\n"),
        ("select a from t where b or c limit 1", "select a from t where (b or c) and X limit 1"),
        (
            "select (select 1 from v) from (select a from t limit 1) s join u using (a) order by 1",
            "select (select 1 from v) from (select a from t limit 1) s join u using (a) where X "
            "order by 1",
        ),
        (
            "select a from t where b {% if c %} and c {% else %} and d {% endif %} limit 1",
            "select a from t where b {% if c %} and c {% else %} and d {% endif %} and X limit 1",
        ),
        (
            "select a from t except select a from u",
            "select a from t where X except select a from u",
        ),
    ],
)
def test_a_filter_is_added_in_the_files_own_layout(template, before, after):
    model = template(before)
    assert result(*model.add_filter(model.tree.find(exp.Select), "X")) == after


@pytest.mark.parametrize(
    "text",
    [
        "select a from t {% if c %} where b {% endif %}",
        "select a from t where b {% if c %} or c {% endif %}",
        "select a from t where b {% if c %} and c {% else %} or d {% endif %}",
        "select a from t {% if c %} {% else %} where d {% endif %}",
        "select a from t {{ filters() }}",
        "select a from {{ ref('t') }} {{ filters() }}",
        "{{ whole_model() }} select select",
    ],
)
def test_no_filter_is_added_where_jinja_decides_the_clause(template, text):
    with pytest.raises(NoSafePatchError):
        model = template(text)
        model.add_filter(model.tree, "X")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("select 1", '{{ config(\n    m="i",\n    k=["a"],\n) }}\n\nselect 1'),
        (
            "{{ config(\n  m = 'a,b',\n  p={'m': 1}\n) }} select 1",
            '{{ config(\n  k=["a"],\n  m = "i",\n  p={\'m\': 1}\n) }} select 1',
        ),
        (
            "{{ config(p=1) }} select 1",
            '{{ config(\n    m="i",\n    k=["a"],\n    p=1\n) }} select 1',
        ),
    ],
)
def test_options_are_set_in_the_models_own_config(template, before, after):
    assert result(*set_config(template(before), {"m": '"i"', "k": '["a"]'})) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("select a from t", "select a from t where Y and Z {% if i %} and X {% endif %}"),
        (
            "select a from t where b or c",
            "select a from t where (B or c) and Y and Z {% if i %} and X {% endif %}",
        ),
    ],
)
def test_several_findings_filters_make_one_where(template, before, after):
    model = template(before + " limit 1")
    patches = [
        Patch.of(*model.add_filter(model.tree, condition, only_if))
        for condition, only_if in (("X", "i"), ("Y", ""), ("Z", ""))
    ]
    changed = (column for column in model.tree.find_all(exp.Column) if column.name == "b")
    patches += [Patch.of(model.replace(column, "B")) for column in changed]
    together, left_out = Patch.together(patches)
    assert (result(*together.edits), left_out) == (after + " limit 1", [])


def test_a_query_is_traced_to_its_file_whatever_its_literals(saved, tmp_path):
    saved("select a from t where d = '2026-01-01' and false", "other.sql")
    saved("select a from t where d = '2026-02-02'", "target/compiled.sql")
    saved("select a from t where d = '2026-01-01'", "copies/of/tiles/week.sql")
    tile = saved("-- Tile\r\nSELECT \"A\" FROM t WHERE d = '{{ day }}';", "tiles/week.sql")
    ran = parse_one("/* tile=week */ select a from t where d = '2026-02-02'", "trino")
    assert SqlFiles(tmp_path).behind(ran).file == tile

    saved(tile.text, "tiles/twin.sql")
    assert SqlFiles(tmp_path).behind(ran, "week").file == tile
    with pytest.raises(NoSafePatchError, match="both"):
        SqlFiles(tmp_path).behind(ran)
    with pytest.raises(NoSafePatchError, match=r"no \.sql file"):
        SqlFiles(tmp_path).behind(parse_one("select b from t"), "week")

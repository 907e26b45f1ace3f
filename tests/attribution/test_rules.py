import pytest

from lakebill.errors import LakebillError

SQL = "select 1"

# What the query carries, and then its tool, tile, dashboard and job.
CASES = [
    (
        {"text": f"-- Metabase:: userID: 1 queryHash: 4f dashboardID: 12 cardID: 345\n{SQL}"},
        ("metabase", "metabase:345", "metabase:12", None),
    ),
    ({"text": f"-- Metabase\n{SQL}"}, ("metabase", None, None, None)),
    (
        {"text": f'/* {{"app": "superset", "slice_id": 4, "dashboard_id": 2}} */\n{SQL}'},
        ("superset", "superset:4", "superset:2", None),
    ),
    ({"client": "Apache Superset"}, ("superset", None, None, None)),
    (
        {
            "text": f'{SQL}\n/* {{ "tableau-query-origins": {{ "dashboard-luid": "d-1", '
            '"workbook-luid": "w-1", "worksheet-luid": "" } } */;'
        },
        ("tableau", None, "tableau:d-1", None),
    ),
    (
        {"text": f'{SQL} /* "tableau-query-origins": {{"workbook-luid": "w-1"}} */'},
        ("tableau", None, "tableau:w-1", None),
    ),
    (
        {"text": f'{SQL}\n-- {{"chart_uuid":"c","dashboard_uuid":"d","query_context":"x"}}'},
        ("lightdash", "lightdash:c", "lightdash:d", None),
    ),
    (
        {"text": f'{SQL}\n-- Hex query metadata: {{"project_id": "p", "?selectedCellId=c"}}'},
        ("hex", "hex:c", "hex:p", None),
    ),
    (
        {"text": f'{SQL}\n-- {{"url":"https://app.mode.com/co/reports/r1/runs/x9/queries/q1"}}'},
        ("mode", "mode:q1", "mode:r1", None),
    ),
    (
        {"text": f"/* Username: a, query_id: 88, Job ID: 4, Query Hash: 7c */ {SQL}"},
        ("redash", "redash:88", None, None),
    ),
    ({"text": f"/* query_id: adhoc, Query Hash: 7c */ {SQL}"}, ("redash", None, None, None)),
    (
        {"text": f"/* grafana dashboard=u1 tile=weekly_sales */ {SQL}", "client": "grafana"},
        ("grafana", "weekly_sales", "u1", None),
    ),
    (
        {"client_info": '{"task_id": "load", "dag_id": "daily"}'},
        ("airflow", None, None, "daily.load"),
    ),
    ({"client_info": '{"dag_id": "", "task_id": ""}'}, ("airflow", None, None, None)),
    (
        {"tags": ["airflow-dag=daily", "airflow-task=load"], "source": "bigquery"},
        ("airflow", None, None, "daily.load"),
    ),
    ({"text": f"{SQL} /*action='weekly',controller='sales'*/"}, (None, None, None, "sales.weekly")),
    (
        {"text": f"{SQL} /*action='%FF',controller='eu%2Fsales'*/"},
        (None, None, None, "eu/sales.%FF"),
    ),
    ({"tags": ["x", "tile=Café sales", "dashboard:ops"]}, (None, "Café sales", "ops", None)),
    # Near misses.
    ({"text": "select '-- Metabase:: cardID: 3'"}, (None, None, None, None)),
    ({"text": f"{SQL}\n-- where tile=3 and job=4"}, (None, None, None, None)),
    ({"tags": ["percentile=9"]}, (None, None, None, None)),
    ({"text": None}, (None, None, None, None)),
]


def test_each_tools_labels_are_read(estate):
    expected = {estate.query(**carried): labels for carried, labels in CASES}
    assert estate.attributed("tool, tile, dashboard, job") == expected


def test_a_projects_own_rules_come_first_and_apply_at_once(estate):
    estate.query("/* report:o'neil#7 */ select 1", tags=["tile=other", "team=ops"])
    assert estate.attributed("tile, how") == {"q0001": ("other", "client tags")}

    rule = '''[[rules]]\nname = "Pat's portal"\nwhen = 'report:'\ntile = "report:([\\\\w']+)"'''
    estate.write("cost/rules.toml", rule)
    assert estate.attributed("tile, team, how") == {"q0001": ("o'neil", "ops", "Pat's portal")}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tile = 'a(b'", "'mine', tile is not an RE2 regular expression"),
        ("tile = '(?<=a)(b)'", "'mine', tile is not an RE2 regular expression"),
        ("tile = 'ab'", "'mine', tile needs brackets"),
        ("chart = '(a)'", "chart: Extra inputs"),
        ("read = 'text'", "read: Input should be 'comments'"),
    ],
)
def test_a_bad_rule_is_named(estate, line, message):
    estate.query()
    estate.write("cost/rules.toml", f"[[rules]]\nname = 'mine'\n{line}")
    with pytest.raises(LakebillError, match=message):
        estate.attributed("tile")

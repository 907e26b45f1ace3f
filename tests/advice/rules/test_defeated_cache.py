import pytest

from lakebill.advice.rules.defeated_cache import defeated_cache

RUNS = range(3 * 24 * 4)  # every quarter of an hour


def poll(estate, text, source="bigquery", fields=lambda _: {}):
    for n in RUNS:
        clock = f"2026-10-05 {n // 4 % 24:02}:{n % 4 * 15:02}"
        sql = text.format(n=n, clock=clock)
        estate.tile("sales", sql, **{"source": source, "at": n * 900} | fields(n))


@pytest.mark.parametrize(
    ("source", "text", "advice"),
    [
        ("bigquery", "select 1 from t where d = current_date()", "as a literal"),
        ("bigquery", "/* request {n} */ select '--' from t", "job label"),
        ("bigquery", "select 1 from t where ts < '{clock}:07.5'", "Round that time"),
        ("bigquery", "select 1 from t", "useQueryCache"),
        ("athena", "select 1 from t", "result reuse"),
        ("trino", "-- {n}\nselect 1 from t where ts < now()", "tool that asks"),
    ],
)
def test_the_cause_is_named_and_one_run_an_hour_is_kept(estate, source, text, advice):
    poll(estate, text, source)

    [found] = estate.findings(defeated_cache)

    [step] = found.steps
    assert advice in step
    assert float(found.monthly_saving / found.monthly_cost) == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("select 1 from t where store = {n}", lambda _: {}),
        ("select 1 from t where note = '-- {n}'", lambda _: {}),
        ("select 1 from t where ts < '{clock}:00'", lambda _: {}),
        ("select rand() from t", lambda _: {}),
        ("select 1 from growing", lambda n: {"gb": 1 + n}),
        ("select 1 from t", lambda n: {"user_name": f"person{n % 4}"}),
        ("select 1 from t", lambda n: {"cache_hit": n % 4 > 0}),
        ("select 1 from t", lambda n: {"at": n * 3_600}),
    ],
)
def test_other_questions_data_users_and_hours_are_not_repeats(estate, text, fields):
    poll(estate, text, fields=fields)

    assert estate.findings(defeated_cache) == []

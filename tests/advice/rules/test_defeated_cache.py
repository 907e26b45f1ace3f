import pytest

from lakebill.advice.rules.defeated_cache import defeated_cache

RUNS = range(2 * 24 * 4)  # every quarter of an hour, from noon on one day to noon two days later


def poll(estate, name, text, source="bigquery", fields=lambda _: {}):
    for n in RUNS:
        sql = text.format(n=n, clock=f"2026-10-05 {n // 4 % 24:02}:{n % 4 * 15:02}")
        estate.tile(name, sql, **{"source": source, "at": n * 900} | fields(n))


def test_the_cause_is_named_and_one_run_an_hour_is_kept(estate):
    remedies = {
        "as a literal": ("select 1 from t where d = current_date()", "bigquery"),
        "job label": ("/* request {n} */ select '--' from t", "bigquery"),
        "Round that time": ("select 1 from t where ts < '{clock}:07.5'", "bigquery"),
        "useQueryCache": ("select 1 from t", "bigquery"),
        "result reuse": ("select 1 from t", "athena"),
        "tool that asks": ("-- {n}\nselect 1 from t where ts < now()", "trino"),
    }
    for at, polled in enumerate(remedies.values()):
        poll(estate, f"t{at}", *polled)

    findings = sorted(estate.findings(defeated_cache), key=lambda found: found.subject)

    for remedy, found in zip(remedies, findings, strict=True):
        [step] = found.steps
        assert remedy in step
        assert float(found.monthly_saving / found.monthly_cost) == pytest.approx(0.75)


def test_other_questions_data_users_and_hours_are_not_repeats(estate):
    poll(estate, "stores", "select 1 from t where store = {n}")
    poll(estate, "notes", "select 1 from t where note = '-- {n}'")
    poll(estate, "windows", "select 1 from t where ts < '{clock}:00'")
    poll(estate, "random", "select rand() from t")
    poll(estate, "growing", "select 1 from t", fields=lambda n: {"gb": 1 + n})
    poll(estate, "people", "select 1 from t", fields=lambda n: {"user_name": f"person{n % 4}"})
    poll(estate, "cached", "select 1 from t", fields=lambda n: {"cache_hit": n % 4 > 0})
    for n in RUNS:
        estate.query("select 1 from feed", at=n * 900, tags=["job=wait_for_feed"])
    poll(estate, "hourly", "select 1 from t", fields=lambda n: {"at": n * 3_600})

    assert estate.findings(defeated_cache) == []

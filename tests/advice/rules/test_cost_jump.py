import pytest

from lakebill.advice.rules.cost_jump import cost_jump
from tests.estate import dbt

DAY, DAYS = 86_400, range(22)


def build(estate, name, gb, *, times=lambda _: 1, sql=lambda _: "select a from t", target="prod"):
    for day in DAYS:
        for hour in range(times(day)):
            text = dbt(f"model.shop.{name}", sql(day), target)
            estate.query(text, at=day * DAY + hour * 3_600, gb=gb(day), client="dbt-trino")


def test_each_jump_has_its_day_its_cause_and_its_excess(estate):
    def stepped(day):
        return 100 if day < 11 else 400

    build(estate, "changed", stepped, sql=lambda day: f"select {'*' if day > 10 else 'a'} from t")
    build(estate, "hurried", lambda _: 100, times=lambda day: stepped(day) // 100)
    build(estate, "grown", stepped)

    found = {finding.subject: finding for finding in estate.findings(cost_jump)}

    assert {subject: finding.evidence[1] for subject, finding in found.items()} == {
        "model changed": "Its SQL changed on that day.",
        "model hurried": "It is built 4 times a day, up from 1.",
        "model grown": "Its SQL and schedule are the same, and each build does more.",
    }
    grown = found["model grown"]
    assert grown.summary == "Its cost jumped on 2026-10-16."
    assert float(grown.monthly_saving) == pytest.approx(11 * 1.5 * 30 / 22)


def test_near_misses(estate):
    build(estate, "growing", lambda day: 100 * 1.15**day)
    build(estate, "backfilled", lambda day: 900 if 10 <= day < 14 else 100)
    build(estate, "rebuilt_weekly", lambda day: 900 if day % 7 == 6 else 100)
    build(estate, "only_just", lambda day: 900 if day > 18 else 100)
    build(estate, "erratic", lambda day: 900 if day > 17 else 5 ** (day % 4))
    build(estate, "a_little", lambda day: 170 if day > 10 else 100)
    build(estate, "also_in_dev", lambda _: 100)
    build(estate, "also_in_dev", lambda _: 900, times=lambda day: int(day > 10), target="dev")

    assert estate.findings(cost_jump) == []

from datetime import timedelta

import pytest

from lakebill import showback
from lakebill.errors import LakebillError
from lakebill.ledger import Selection
from tests.estate import GB, NOON, dbt

DAY = 86_400


def diff(estate, before, after, limit=None, **flags):
    settings = estate.settings(**flags)
    spends = [showback.Spend(settings, selection) for selection in (before, after)]
    return showback.diff(*spends, limit), spends[1].costs.cost(GB)


def days():
    return [Selection(NOON + timedelta(days=n), NOON + timedelta(days=n + 1)) for n in (0, 1)]


def test_each_cause_is_told_from_the_others(estate):
    a, b = "select a from t", "select b from t"
    for name, before, after in [
        ("busier", [(a, 10)], [(a, 10)] * 3),
        ("heavier", [(a, 10)] * 2, [(a, 15)] * 2),
        ("edited", [(a, 10)] * 2, [(a, 10), (b, 3)]),
        ("all three", [(a, 10)], [(a, 12), (b, 40)]),
        ("added", [], [(a, 5)]),
        ("retired", [(a, 4)], []),
        ("steady", [(a, 4)], [(a, 4)]),
        ("unmeasured", [(a, 1)], [(a, None)]),
    ]:
        for at, queries in ((0, before), (DAY, after)):
            for text, gb in queries:
                estate.tile(name, text, at=at, gb=gb)

    report, per_gb = diff(estate, *days())

    assert {
        row.name: {cause: cost / per_gb for cause, cost in row.causes.items()}
        for row in report.rows
    } == {
        "busier": {"runs": 20},
        "heavier": {"per_run": 10},
        "edited": {"changed_sql": -7},
        "all three": {"runs": 10, "per_run": 2, "changed_sql": 30},
        "added": {"new": 5},
        "retired": {"gone": -4},
        "steady": {},
        "unmeasured": {"unpriced": -1},
    }
    assert [row.name for row in report.rows if row.cost_after is None] == ["unmeasured"]
    for plan in ("athena", "cluster"):
        short, _ = diff(estate, *days(), limit=2, plan=plan)
        moved = short.after.total.cost - short.before.total.cost
        for change in (sum(short.causes.values()), sum(row.change for row in short.rows)):
            assert round(change - moved, 20) == 0


def test_what_came_before_the_ledger_is_not_taken_for_nothing(estate):
    estate.tile("revenue", at=DAY, gb=1)
    estate.tile("revenue", at=2 * DAY, gb=1)
    later = Selection(since=NOON + timedelta(days=2))

    with pytest.raises(LakebillError, match="after the earlier period ends"):
        diff(estate, Selection(NOON - timedelta(days=1), NOON), later)
    report, _ = diff(estate, Selection(NOON, later.since), later)

    assert "only a part of the earlier period" in report.notes[0]


@pytest.mark.parametrize(("until_day", "noted"), [(2, False), (3, True)])
def test_a_period_that_outlasts_the_ledger_is_pointed_out(estate, until_day, noted):
    estate.tile("revenue")
    estate.tile("revenue", at=DAY)
    midnights = [NOON.replace(hour=0) + timedelta(days=day) for day in (0, 1, until_day)]

    report, _ = diff(estate, Selection(*midnights[:2]), Selection(*midnights[1:]))

    note = "The ledger ends on 2026-10-06, before the later period does."
    assert (note in report.notes) == noted


def test_rows_past_the_limit_are_unknown_if_each_of_them_is(estate):
    for name, gb in (("measured", 9), ("a", None), ("b", None)):
        estate.tile(name, gb=1)
        estate.tile(name, at=DAY, gb=gb)

    report, per_gb = diff(estate, *days(), limit=1)

    rest = report.rows[1]
    assert (rest.name, rest.cost_before, rest.cost_after) == ("(2 more)", 2 * per_gb, None)


def test_a_model_made_incremental_has_more_statements_but_no_more_runs(estate):
    full, incremental = estate.run("full"), estate.run("incremental")
    estate.query(dbt("model.shop.orders", "create table t", "prod"), gb=100, run_id=full)
    for at, (text, gb) in enumerate([("describe t", 0), ("describe t", 0), ("merge into t", 8)]):
        estate.query(dbt("model.shop.orders", text, "ci"), at=at, gb=gb, run_id=incremental)

    report, _ = diff(estate, Selection(run="full"), Selection(run="incremental"))

    [row] = report.rows
    assert (row.runs_before, row.runs_after, list(row.causes)) == (1, 1, ["changed_sql"])

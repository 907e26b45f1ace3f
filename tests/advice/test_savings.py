"""Pricing a draft. Athena bills USD 5 a TB, and at least 10 MB a query."""

from datetime import date
from decimal import Decimal
from functools import cache

import pytest

from lakebill import pricing
from lakebill.advice import Added, Cut, Direct, Draft
from lakebill.ledger import Selection
from tests.advice.conftest import advised
from tests.estate import GB, NOON

DAY = 86_400


def rule(name, effects):
    """A rule whose one draft has `effects(shape)`, of the costliest shape."""

    def drafts(estate):
        shape = estate.shapes[0]
        yield Draft(subject=name, summary="", evidence=[], gives_up="", effects=effects(shape))

    drafts.__name__ = name
    return drafts


def cut(name, gb=0, **more):
    return rule(name, lambda shape: [Cut(shape, gb * GB, **more)])


def savings(findings, figure="monthly_saving"):
    return {found.rule: pytest.approx(float(getattr(found, figure))) for found in findings}


def run_daily(estate):
    """100 GB on each of ten days: USD 15 a month."""
    for day in range(10):
        estate.tile("sales", at=day * DAY, gb=100, reads={"lake.s.a": 60, "lake.s.b": 40})


@pytest.fixture(scope="module")
def daily(tmp_path_factory):
    with advised(tmp_path_factory.mktemp("daily")) as estate:
        run_daily(estate)
        estate.query("select probe", gb=9_000, client="lakebill", at=50 * DAY)  # not to be counted
        estate.open = cache(estate.open)
        yield estate


def test_an_observed_period_becomes_thirty_days_and_says_so(daily):
    advice = daily.advice(cut("half", 50))

    assert (advice.monthly_cost, advice.monthly_saving) == (15, Decimal("7.5"))
    assert "Assumed: a month is 30 days like the 10 from 2026-10-05 to 2026-10-14." in advice.notes


def test_a_period_that_starts_before_the_history_does_not_thin_it_out(daily):
    advice = daily.advice(workload=Selection(since=NOON.replace(month=1)))

    assert advice.monthly_cost == 15


def test_what_is_left_pays_the_minimum_for_each_query(daily):
    assert daily.advice(cut("all", 100)).monthly_saving == 15 - 30 * Decimal("0.00005")


def test_bytes_under_the_minimum_save_nothing(estate):
    estate.query(gb=0.008)

    assert estate.findings(cut("tiny", 0.007)) == []


def test_a_projected_month_is_scaled_before_the_minimum_and_matches_its_bill(estate):
    estate.query(gb=0.001, run_id=estate.run("tile"))
    estate.query("select other", gb=500)
    month = pricing.Month(
        [pricing.Recurring("tile", "tile", Decimal(1000))], date(2026, 11, 1), scale=Decimal(50)
    )

    advice = estate.advice(cut("most", 0.0009), workload=month)

    assert advice.monthly_cost == pricing.price_month(estate.ledger, month, advice.plan).total
    assert (advice.monthly_cost, advice.monthly_saving) == (Decimal("0.25"), Decimal("0.2"))


def test_the_fixs_own_queries_and_storage_come_off(daily):
    def effects(shape):
        return [Cut(shape, runs_saved=1), Added(shape, 200 * GB, 4), Direct("new", Decimal(-1))]

    assert savings(daily.findings(rule("aggregate", effects))) == {"aggregate": 15 - 4 - 1}


def test_a_fix_that_costs_more_than_it_saves_is_left_out(daily):
    advice = daily.advice(rule("dear", lambda s: [Cut(s, GB), Added(s, 100 * GB, 30)]))

    assert advice.findings == []
    assert advice.notes[-1].startswith("Left out: 1 ")


def test_a_reader_that_gets_worse_counts_against_the_fix(daily):
    def effects(shape):
        return [Cut(shape, 50 * GB, "lake.s.a"), Cut(shape, -10 * GB, "lake.s.b")]

    assert savings(daily.findings(rule("resort", effects))) == {"resort": 6}


def test_overlap_goes_to_the_earlier_rule_and_ranking_to_the_larger_saving(daily):
    findings = daily.findings(cut("mild", 20), cut("deep", 90), cut("between", 50))

    assert [found.rule for found in findings] == ["deep", "mild", "between"]
    assert savings(findings) == {"mild": 3, "deep": 10.5, "between": 0}
    assert savings(findings, "saving_alone") == {"mild": 3, "deep": 13.5, "between": 7.5}
    assert findings[0].overlaps == ["mild: mild"]


def test_cuts_of_different_tables_add_up_and_fewer_runs_save_only_what_is_left(daily):
    findings = daily.findings(
        cut("a", 40, table="lake.s.a"), cut("b", 40, table="lake.s.b"), cut("rare", runs_saved=0.5)
    )

    assert savings(findings) == {"a": 6, "b": 6, "rare": 1.5}


def test_the_same_storage_is_saved_once(daily):
    def stored(name, amount):
        return rule(name, lambda _: [Direct("lake.s.a", Decimal(amount))])

    assert savings(daily.findings(stored("cold", 2), stored("drop", 5))) == {"cold": 2, "drop": 3}


def test_a_cluster_frees_capacity_but_its_storage_is_cash(daily):
    both = rule("both", lambda shape: [Cut(shape, 50 * GB), Direct("files", Decimal(2))])

    advice = daily.advice(both, plan="cluster")

    assert advice.frees_capacity == pytest.approx(advice.monthly_cost / 2)
    assert advice.monthly_saving == advice.frees_capacity + 2
    assert daily.advice(both).frees_capacity == 0


def test_a_warehouse_saves_cash_only_when_it_can_sleep(estate):
    stop = cut("stop", runs_saved=1)
    for hour in range(12):
        estate.tile("slow", at=hour * 3_600, wall_seconds=600)

    assert estate.advice(stop, plan="snowflake").frees_capacity == 0

    for minute in range(0, 12 * 60, 5):
        estate.query("select other", at=minute * 60)
    advice = estate.advice(stop, plan="snowflake")

    assert advice.frees_capacity == pytest.approx(advice.monthly_saving) != 0


def test_a_saving_that_cannot_be_priced_is_unknown_and_ranks_last(estate):
    estate.query(cpu_seconds=None)
    stored = rule("stored", lambda _: [Direct("files", Decimal(1))])

    findings = estate.findings(cut("bytes", 1), stored, plan="cluster")

    assert [(f.rule, f.monthly_saving) for f in findings] == [("stored", 1), ("bytes", None)]


def test_a_query_that_has_stopped_is_no_longer_waste(estate):
    run_daily(estate)
    estate.query("select later", at=16 * DAY)
    assert len(estate.findings(cut("half", 50))) == 1

    estate.query("select later", at=17 * DAY)
    advice = estate.advice(cut("half", 50))

    assert advice.findings == []
    assert "Left out: 1 about queries that have stopped running." in advice.notes

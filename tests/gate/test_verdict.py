from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lakebill import gate
from lakebill.errors import LakebillError
from lakebill.gate import Baseline, Item, Measurement, Policy
from lakebill.gate.money import check_plan
from lakebill.gate.statements import code_digest
from lakebill.pricing import load_plan
from lakebill.units import GIB, TIB

PLAN = load_plan("athena", Path("cost"))
MODEL = Item(1_000_000, 4_000_000, 200, code="m", reads={"raw.sales": "id"}, team="Finance")
TILE = Item(2_000, 8_000, 3, code="t", reads={"a": "amount"}, team="web")
BASELINE = Baseline(
    conditions={"trino": "476"},
    source_rows={"raw.sales": 100},
    items={"model a": MODEL, "tile b": TILE},
)


def measured(changes=None, found=None, **rest):
    items = {name: item for name, item in (BASELINE.items | (changes or {})).items() if item}
    now = BASELINE.model_copy(update={"items": items} | (found or {}))
    return Measurement(now, upstream={"tile b": {"model a"}}, **rest)


def judge(measurement, baseline=BASELINE, **policy):
    return gate.judge(baseline, measurement, Policy(**policy), PLAN)


def statuses(verdict):
    return [item.status for item in verdict.items]


@pytest.mark.parametrize(
    ("changes", "expected", "passed"),
    [
        ({"model a": replace(MODEL, scanned_bytes=1_020_000)}, ["same", "same"], True),
        ({"model a": replace(MODEL, scanned_bytes=1_020_001)}, ["grew", "same"], False),
        ({"tile b": replace(TILE, scanned_bytes=3_024, requests=5)}, ["same", "same"], True),
        ({"tile b": replace(TILE, scanned_bytes=10, requests=6)}, ["same", "grew"], False),
        ({"tile b": replace(TILE, logical_bytes=9_025)}, ["same", "grew"], False),
        ({"model a": replace(MODEL, scanned_bytes=10)}, ["fell", "same"], True),
        ({"tile b": None}, ["same", "gone"], True),
        ({"tile c": Item(1)}, ["same", "same", "new"], False),
        ({"tile c": Item(0)}, ["same", "same", "new"], True),
        ({"tile b": Item()}, ["same", "unmeasured"], False),
        ({"tile b": replace(TILE, requests=None)}, ["same", "unmeasured"], False),
        ({"tile b": replace(TILE, unmodelled_statements=1)}, ["same", "unmeasured"], False),
        ({"tile b": None, "tile c": TILE}, ["same", "renamed"], True),
        ({"tile b": None, "tile c": replace(TILE, code="x", requests=9)}, ["same", "grew"], False),
    ],
)
def test_each_item_is_judged_alone(changes, expected, passed):
    verdict = judge(measured(changes))

    assert (statuses(verdict), verdict.passed) == (expected, passed)


@pytest.mark.parametrize(
    ("model_code", "tile", "rows", "status", "cause"),
    [
        ("m", {"code": "x", "reads": {"a": "amount, note"}}, 100, "grew", "reads note of a"),
        ("x", {}, 100, "grew", "Upstream, model a changed"),
        ("m", {}, 150, "data", "raw.sales went from 100 to 150 rows"),
        ("x", {}, 150, "grew", "The data changed too"),
        ("m", {}, 100, "grew", "No SQL changed and no source grew"),
        ("m", {}, 99, "grew", "No SQL changed and no source grew"),
    ],
)
def test_growth_is_put_down_to_code_or_data(model_code, tile, rows, status, cause):
    changes = {
        "model a": replace(MODEL, code=model_code),
        "tile b": replace(TILE, scanned_bytes=9_000, **tile),
    }

    verdict = judge(measured(changes, {"source_rows": {"raw.sales": rows}}))

    assert (verdict.items[1].status, verdict.passed) == (status, status == "data")
    assert cause in verdict.items[1].cause


@pytest.mark.parametrize(
    ("limit", "passed"),
    [
        ("100%", True),
        ("99%", False),
        ("1 TiB", True),
        ("1 TB", True),
        ("1023 GB", False),
        ("USD 170", True),
        ("usd 140", False),
    ],
)
def test_a_tolerance_is_a_percentage_bytes_or_money(limit, passed):
    before = BASELINE.model_copy(update={"items": {"model a": Item(TIB)}})
    doubled = measured({"model a": Item(2 * TIB), "tile b": None})

    verdict = judge(doubled, before, tolerances={"model *": [limit]})

    assert verdict.passed == passed
    assert verdict.monthly_after == pytest.approx(2 * verdict.monthly_before, rel=Decimal("1e-5"))


@pytest.mark.parametrize(
    ("budget", "spent", "passed"),
    [
        ({"team": "finance", "per_day": "2 GiB"}, 2 * GIB, True),
        ({"per_day": "2 GiB"}, 2 * GIB + 20_000, False),
        ({"team": "web", "per_month": "1 MB"}, 600_000, True),
        ({"team": "wbe", "per_month": "USD 100"}, None, False),
    ],
)
def test_a_budget_counts_what_is_not_selected_too(budget, spent, passed):
    baseline = BASELINE.model_copy(
        update={"items": {"model a": replace(MODEL, scanned_bytes=GIB), "tile b": TILE}}
    )
    policy = {"budgets": [budget], "builds_per_day": 2, "views_per_day": {"b": 10}}

    verdict = judge(measured({"model a": Item()}, unselected={"model a"}), baseline, **policy)

    assert (statuses(verdict), verdict.budgets[0].spent) == (["same"], spent)
    assert verdict.passed == passed


def test_a_format_1_baseline_still_guards_physical_bytes():
    old = Baseline(format=1, conditions=BASELINE.conditions, items={"tile b": Item(2_000)})
    changes = {"model a": None, "model a (full)": MODEL}

    assert judge(measured(changes), old).passed
    assert not judge(measured(changes | {"tile b": Item(9_000)}), old).passed


def test_a_baseline_from_other_conditions_is_refused():
    with pytest.raises(LakebillError, match=r"trino was 476 and is 484.*--update"):
        judge(measured(found={"conditions": {"trino": "484"}}))


def test_an_update_changes_only_the_figures_that_moved():
    now = measured({"model a": replace(MODEL, scanned_bytes=1_000_001, requests=900)})

    accepted = gate.accept(BASELINE, now, Policy())

    assert accepted.items == {"model a": replace(MODEL, requests=900), "tile b": TILE}


def test_an_update_keeps_what_was_not_selected_and_refuses_a_broken_run():
    part = measured({"model a": Item()}, unselected={"model a"})

    assert gate.accept(BASELINE, part, Policy()) == BASELINE
    with pytest.raises(LakebillError, match="test x failed"):
        gate.accept(BASELINE, measured(failures=["test x"]), Policy())


def test_names_stay_text_in_the_comment_and_the_xml():
    name = "tile <b>|[x](y)`\x00\n@all mira@example.com"

    verdict = judge(measured({name: Item(5)}))

    comment = gate.markdown_comment(verdict)
    assert "| tile \\<b\\>\\|\\[x\\](y)\\`  \\@\u200ball m" in comment
    failed = ElementTree.fromstring(gate.junit_xml(verdict)).find(".//failure/..")
    assert failed.get("name").startswith("tile <b>|[x](y)`  @all m***")
    assert "mira" not in comment


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('tolerance = ["5"]', 'like "5%"'),
        ('tolerance = ["EUR 5"]', "Use the plan's currency"),
        ('[[budgets]]\nper_day = "5%"', "in bytes or money"),
        ("tolerence = []", "tolerence"),
    ],
)
def test_a_bad_policy_names_the_cause(tmp_path, text, message):
    (tmp_path / "gate.toml").write_text(text)

    with pytest.raises(LakebillError, match=message):
        check_plan(gate.load_policy(tmp_path), PLAN)


def test_code_is_the_same_in_any_schema_layout_and_name_but_not_with_another_literal():
    first = code_digest(["/* x */ CREATE TABLE \"s1\".a__dbt_tmp AS SELECT 'x'"], "s1", "a")

    assert first == code_digest(["create table s2.b__dbt_tmp\n as select 'x' -- y"], "s2", "b")
    assert first != code_digest(["create table s1.a__dbt_tmp as select 'X'"], "s1", "a")

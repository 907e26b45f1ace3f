"""`advise` on the default lab: what it finds, what its patches save, and what it predicted."""

import re
import subprocess
from decimal import Decimal

import pytest

from lakebill import advice, prove
from lakebill.connections.trino import Trino
from lakebill.lab import eve
from lakebill.lab.retailer import Retailer
from lakebill.lab.states import OPTIMISED, START
from lakebill.settings.lab import LabSettings
from tests.advice.lab_copy import lab_copy

pytestmark = [pytest.mark.stack, pytest.mark.accept]

ANY_SAVING = Decimal(0)
TILE = "tile uk_store_week"
TESTS = (
    "every_delivered_line_is_in_the_fact",
    "refunds_match_their_last_version",
    "revenue_report_matches_the_fact",
    "sales_line_amount_adds_up",
    "sales_line_date_exists",
    "sales_line_store_exists",
)
REPORTS = ("rpt_daily_category_sales", "rpt_daily_net_revenue")


def full_size(settings, folders, *, is_renamed):
    size = LabSettings()
    retailer = Retailer(size.seed, size.days, size.sales_lines_per_day)
    return lab_copy(settings, retailer, folders.mktemp("lab"), is_renamed=is_renamed)


@pytest.fixture(scope="module")
def as_named(running_stack, tmp_path_factory):
    with full_size(running_stack, tmp_path_factory, is_renamed=False) as lab:
        yield lab


@pytest.fixture(scope="module")
def renamed(running_stack, tmp_path_factory):
    with full_size(running_stack, tmp_path_factory, is_renamed=True) as lab:
        yield lab


@pytest.fixture(params=["as_named", "renamed"])
def lab(request):
    return request.getfixturevalue(request.param)


def planted(lab):
    name = lab.renamed
    return {
        ("wrapped_filter", TILE),
        (
            "missing_aggregate",
            name("table lake.{start}.fct_sales_line").format(start=lab.schema(START)),
        ),
        ("unbounded_merge", name("model fct_sales_line")),
        *(("full_rebuild", name(f"model {model}")) for model in (*REPORTS, "fct_refund")),
        *(("unbounded_test", f"test {test}") for test in TESTS),
        ("unbounded_test", f"test unique_{name('fct_sales_line')}_{name('line_id')}"),
        ("unowned_storage", f"ownerless files in {lab.raw}"),
        ("unowned_storage", f"orphan files in {lab.raw}"),
        ("unexpired_snapshots", name("table raw.refunds")),
    }


def found(lab, state):
    advised = lab.advise(state, min_saving=ANY_SAVING)
    print(f"\n{state.name}: {len(advised.findings)} findings")
    for one in advised.findings:
        print(f"  {one.rule:24} {one.subject:60} {one.monthly_saving}")
    return {(one.rule, one.subject) for one in advised.findings}


def test_every_planted_waste_is_found_and_nothing_else(lab):
    assert found(lab, START) == planted(lab)


def test_none_of_it_is_found_once_it_is_fixed(lab):
    assert found(lab, OPTIMISED) == set()


def test_the_renamed_lab_keeps_no_name(renamed):
    schemas = renamed.raw, renamed.schema(START), renamed.schema(OPTIMISED)
    columns = "SELECT table_name, column_name FROM information_schema.columns"
    rows = Trino(renamed.settings).run(f"{columns} WHERE table_schema IN {schemas}").rows
    names = {name for row in rows for name in row}
    assert len(names) > 50
    assert [name for name in names if not re.fullmatch("n[0-9a-f]{8}", name)] == []


@pytest.fixture(scope="module")
def patched(as_named):
    """The findings, once git has applied their patch and the same day has been run again."""
    lab = as_named
    findings = [
        one for one in lab.advise(START, min_saving=ANY_SAVING, prove=True).findings if one.patch
    ]
    fixes, folder = advice.fixes(findings), lab.folder / START.name
    assert not fixes.left_out, [one.proof.reason for one, _ in fixes.left_out]
    subprocess.run(
        ["git", "apply"], input=fixes.patch.diff(folder).encode(), cwd=folder, check=True
    )
    eve.rewind(lab.catalog, lab.schema(START))
    lab.run_day(START, lab.project(START), "patched")
    return findings


def day_of(lab, name, tile_from=None):
    return lab.scanned_bytes(f"{name}/daily/build", f"{tile_from or name}/tile/uk_store_week")


def test_each_rewrite_is_proved_and_each_narrowed_test_says_what_it_misses(as_named, patched):
    for one in patched:
        print(f"{one.subject:50} {one.proof.verdict if one.proof else 'narrowed'}")
        if one.rule == "unbounded_test":
            assert one.no_longer_sees and not one.proof
        else:
            assert one.proof.verdict == "same", one.proof.reason
    for table in ("fct_sales_line", *REPORTS):
        ours, labs = (f"SELECT * FROM {as_named.schema(s)}.{table}" for s in (START, OPTIMISED))
        assert prove.compare(Trino(as_named.settings), ours, labs).same


@pytest.mark.parametrize("subjects", ["tile ", "model fct_", "test ", "model rpt_"])
def test_the_patches_save_nine_tenths_of_what_the_labs_fixes_do(as_named, patched, subjects):
    before, ours, labs = (
        sum(
            size
            for subject, size in day_of(as_named, *runs).items()
            if subject.startswith(subjects)
        )
        for runs in (["start"], ["patched"], ["optimised", "pruned"])
    )
    share = (before - ours) / (before - labs)
    print(
        f"\n{subjects}: {before:,} bytes to {ours:,}, against {labs:,}: {share:.1%} of the saving"
    )
    assert share >= 0.9


def test_predicted_savings_are_within_a_fifth_of_measured(as_named, patched):
    before, after = day_of(as_named, "start"), day_of(as_named, "patched")
    for one in patched:
        predicted = sum(cut.saved_bytes for cut in one.draft.effects)
        measured = before[one.subject] - after[one.subject]
        print(f"{one.subject:50} {predicted:14,.0f} {measured:14,} {predicted / measured - 1:+.1%}")
        assert predicted == pytest.approx(measured, rel=0.2)

    costs = [
        as_named.advise(START, name, rules=["wrapped_filter"]).monthly_cost
        for name in ("start", "patched")
    ]
    predicted = sum(one.monthly_saving for one in patched)
    print(
        f"A month: predicted {predicted:.2f}, priced from measured runs {costs[0] - costs[1]:.2f}"
    )
    assert predicted == pytest.approx(costs[0] - costs[1], rel=Decimal("0.2"))


def test_the_patched_project_has_nothing_left_to_patch(as_named, patched):
    again = as_named.advise(START, "patched", min_saving=ANY_SAVING)
    assert [one.subject for one in again.findings if one.patch] == []

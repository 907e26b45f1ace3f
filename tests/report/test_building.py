import csv
import io
import json
from datetime import timedelta
from decimal import Decimal

import pytest

from lakebill import advice, report
from lakebill.errors import LakebillError
from lakebill.ledger import Selection
from lakebill.patching import Patch
from lakebill.patching.patch import TextFile
from lakebill.prove.result import Proof, Side
from lakebill.report import drill, month
from lakebill.report.page import tree_as_csv
from lakebill.settings import load_settings
from tests.estate import GB, NOON
from tests.report.conftest import MARKUP

ASSUMPTIONS = """
scale = 10
month = "2026-11"
[scenarios]
start = {}
pruned = { title = "Prune the tile" }
later = {}
[runs."{scenario}"]
name = "tile"
per_day = 2
tags = { team = "web" }
"""


def costs(branches):
    return {branch.name: branch.cost and round(branch.cost, 2) for branch in branches}


def assert_adds_up(tree):
    for parent in (tree, *(path[-1] for path in tree.walk())):
        if parent.branches:
            assert sum(b.cost for b in parent.branches) == pytest.approx(
                parent.cost, rel=Decimal("1e-9")
            )


def test_observed_days_become_a_month_that_adds_up_and_is_masked(shop, page_of):
    built = report.build(shop.settings())

    assert costs(built.tree.branches) == {
        "finance": 150,
        "data": 90,
        "(unattributed)": 60,
        "Storage": Decimal("20.70"),
        "m***4a899f@example.com": 0,
    }
    assert_adds_up(built.tree)
    assert [round(sum(day), 2) for day in built.days.costs.values()] == [10, 10, 10]
    assert costs(built.graph.boxes)["orders"] == 90
    assert costs(built.unit_costs)["One view of weekly"] == 5
    assert costs(built.storage.classes) == {"orphan": Decimal("13.80"), "current": Decimal("6.90")}
    assert {offer.plan: round(offer.cost) for offer in built.plans.offers}["athena"] == 300
    assert built.demand.usual[12] == pytest.approx((3 * 8 + 2) / 3 / 3_600)

    page = page_of(built)
    assert "select a from t where card = ? and n = ?" in page
    assert [secret for secret in ("4111", "987654", "mira") if secret in page] == []
    rows = list(csv.DictReader(io.StringIO(tree_as_csv(built.tree))))
    assert sum(float(row["monthly_cost"]) for row in rows) == pytest.approx(
        float(built.month.total)
    )
    assert [row["spender"][:2] for row in rows if "<img" in row["spender"]] == ["'="]


def test_what_does_not_fit_is_one_line_and_idle_time_is_another(shop, monkeypatch):
    monkeypatch.setattr(drill, "_LIMITS", {"teams": 2, "shapes": 1, "per_branch": 1})
    monkeypatch.setattr(month, "RECENT_QUERIES", 5)
    observed = month.observed_month(shop.settings(plan="cluster"), Selection(), masked=True)

    tree = drill.drill_down(observed)

    assert (tree.branches[0].name, tree.branches[-1].name) == ("Idle time", "All others")
    assert_adds_up(tree)
    assert "latest 8 queries, those since 2026-10-06" in observed.recent_note


def test_measured_scenarios_make_the_waterfall(estate, page_of):
    estate.write("cost/assumptions.toml", ASSUMPTIONS)
    estate.tile("weekly", "select 'kept'", gb=100, run_id=estate.run("start"))
    estate.tile("weekly", gb=10, run_id=estate.run("pruned"))

    built = report.build(estate.settings(), masked=False)

    assert costs(built.tree.branches) == {"web": 300}
    [step] = built.waterfall
    assert (step.title, round(step.saving), round(step.cost_after)) == ("Prune the tile", 270, 30)
    assert len(built.days.costs) == 30
    assert "kept" in page_of(built)


def test_a_class_that_no_audit_could_list_does_not_end_at_zero(estate):
    audited_first = ASSUMPTIONS.replace("start = {}", 'start = { audit = "first" }')
    estate.write("cost/assumptions.toml", audited_first)
    audits = {
        "start": {"current": 20, "orphan": 10, "noncurrent": None},
        "pruned": {"current": 15, "noncurrent": None},
    }
    for day, (scenario, sizes) in enumerate(audits.items()):
        estate.tile("weekly", run_id=estate.run(scenario))
        audit = {"audit_id": scenario, "audited_at": NOON + timedelta(day), "prefix": "s3://lake"}
        rows = [{"class": name, "objects": 1, "size_bytes": size} for name, size in sizes.items()]
        estate.ledger.add("storage", [audit | row for row in rows])

    classes = report.build(estate.settings()).storage.classes

    assert [(held.name, held.size_bytes, held.bytes_after) for held in classes] == [
        ("current", 20, 15),
        ("orphan", 10, 0),
        ("noncurrent", None, None),
    ]


def test_the_command_leaves_out_what_a_bare_ledger_cannot_support(estate, lakebill):
    estate.query(None, gb=1_000, source="athena", cpu_seconds=None)
    estate.query(None, gb=None, source="athena", cpu_seconds=None, user_name="x")
    estate.write("cost/assumptions.toml", ASSUMPTIONS)
    estate.save()

    done = lakebill("report", "--json", "--out", "out/bill.html", env={"PATH": ""})

    summary = json.loads(done.stdout)
    assert summary["monthly_cost"] == "150"
    assert set(summary["left_out"]) == {"waterfall", "days", "graph", "storage", "demand", "plans"}
    assert "1 queries with no bytes recorded" in (estate.folder / "out/bill.html").read_text()


def test_a_cluster_saves_by_being_smaller(shop):
    built = report.build(shop.settings(plan="cluster"))

    [offer] = [offer for offer in built.plans.offers if offer.plan == "cluster"]
    best = built.best_savings[0]
    assert best.title == "Resize the cluster"
    assert round(best.cost_after - offer.cost, 2) == Decimal("20.70")  # the storage


def test_storage_alone_is_a_report(shop, page_of):
    built = report.build(load_settings(ledger=shop.ledger.folder))

    assert costs(built.tree.branches) == {"Storage": Decimal("21.39")}
    assert "The ledger has no queries." in page_of(built)


def test_a_month_of_unknown_bytes_is_not_free(estate, page_of):
    estate.query(gb=None, cpu_seconds=None)

    assert "USD unknown a month" in page_of(report.build(estate.settings()))


def test_a_finding_is_shown_with_its_patch_and_proof(shop, page_of, monkeypatch):
    file = TextFile.read(shop.write("weekly.sql", "select a\nfrom t where card = '4111'\n"))
    proof = Proof("same", "Both give 3 rows.", Side(3, 2**30), Side(3, 2**20))

    def halve_the_tile(estate):
        yield advice.Draft(
            subject="tile weekly",
            summary=MARKUP,
            evidence=[f"It runs `{MARKUP}`."],
            patch=Patch.of(file.edit(7, 8, "b")),
            gives_up="Nothing.",
            effects=[advice.Cut(estate.shapes[0], saved_bytes=500 * GB)],
            prove=lambda: proof,
        )

    monkeypatch.setattr(advice.advising, "RULES", (halve_the_tile,))
    built = report.build(shop.settings(), prove=True)

    assert [(step.title, round(step.saving)) for step in built.best_savings] == [
        ("tile weekly", 75)
    ]
    page = page_of(built)
    assert all(text in page for text in ('"+">select b', "proof: same", "1.0 MiB"))
    assert not any(text in page for text in ("4111", "<img"))


def test_an_empty_ledger_says_how_to_fill_it(estate):
    with pytest.raises(LakebillError, match="lakebill import"):
        report.build(estate.settings())

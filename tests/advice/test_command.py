import json
import re
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest

from lakebill import advice, prove
from lakebill.advice import Cut, Draft
from lakebill.advice.advising import advise_on
from lakebill.advice.rules import RULES
from lakebill.cli.advise import _hand_over
from lakebill.errors import LakebillError
from lakebill.patching import Patch, TextFile
from tests.estate import GB, node

SECRET = "select sum(x) from t where email = 'mira@example.com' and code = 'hunter2'"


def patching(path, old, new, **more):
    def rule(estate):
        file, shape = TextFile.read(path), estate.shapes[0]
        at = file.text.index(old)
        yield Draft(
            subject=f"tile {new}",
            summary="it reads too much",
            evidence=[estate.shown_sql(shape.sql)],
            gives_up="Nothing.",
            patch=Patch.of(file.edit(at, at + len(old), new)),
            effects=[Cut(shape, GB / 2)],
            **more,
        )

    return rule


@pytest.fixture
def tile(estate):
    estate.query(SECRET, tags=["tile=sales", "team=shop", "owner=ana@example.com"])
    return estate.write("sql/sales.sql", f"{SECRET}\nlimit 10\n")


@pytest.mark.parametrize("source", ["bigquery", "athena"])
def test_imported_history_needs_no_server_and_says_what_did_not_run(estate, lakebill, source):
    for minute in range(0, 3 * 1440, 10):
        estate.query(SECRET, source=source, at=60 * minute, user_name="ana@example.com")
    estate.save()

    done = lakebill("advise", "--json", "--prove")
    document = json.loads(done.stdout)

    assert done.returncode == 0
    [found] = document["findings"]
    assert (found["rule"], found["proof"]) == ("defeated_cache", None)
    assert Decimal(found["monthly_saving"]) == Decimal(document["monthly_saving"]) > 0
    reasons = {entry["rule"]: entry["reason"] for entry in document["not_run"]}
    assert reasons["unread_table"] == "it needs 30 days of history, and the period has 4"
    assert sorted([*reasons, *document["rules_run"]]) == sorted(rule.__name__ for rule in RULES)


def test_the_manual_lists_the_rules_in_their_order():
    page = (Path(__file__).parents[2] / "docs/advice.md").read_text()
    section = page.partition("## Rules")[2].partition("\n## ")[0]

    assert re.findall(r"^\| `(\w+)`", section, re.MULTILINE) == [rule.__name__ for rule in RULES]


def test_an_unknown_rule_is_refused_with_the_names(estate):
    with pytest.raises(LakebillError, match=r"no rule 'unred'.*unread_table"):
        advice.advise(estate.settings(), rules=["unred"])


def test_an_empty_ledger_says_how_to_fill_it(estate):
    with pytest.raises(LakebillError, match="lakebill import"):
        advice.advise(estate.settings())


def test_rules_can_be_chosen_and_skipped(estate, tile):
    found = advice.advise(estate.settings(), rules=["Cost-Jump", "long_queues"], skip=["cost_jump"])

    assert [*found.rules_run, *found.not_run] == ["long_queues"]


@pytest.mark.parametrize("masked", [True, False])
def test_literals_addresses_and_diffs_are_shown_only_when_asked(estate, tile, capsys, masked):
    found = estate.advice(patching(tile, "sum", "max"), masked=masked)

    advice.print_advice(found)
    text, document = capsys.readouterr().out, str(advice.advice_document(found))

    for shown in (text, document):
        assert "sql/sales.sql" in shown
        for private in ("hunter2", "mira@", "ana@", "+select max"):
            assert (private in shown) is not masked
    assert found.findings[0].team == "shop"


def test_nothing_changes_until_asked_and_a_written_patch_does_what_apply_does(estate, tile):
    original = tile.read_text()
    rules = patching(tile, "sum", "max"), patching(tile, "10", "5"), patching(tile, "sum(x)", "1")
    fixes = advice.fixes(estate.findings(*rules))
    wanted = original.replace("sum", "max").replace("10", "5")

    _hand_over(fixes, estate.folder / "fixes.patch")

    assert tile.read_text() == original
    assert [finding.subject for finding, _ in fixes.left_out] == ["tile 1"]
    subprocess.run(["git", "apply", "fixes.patch"], check=True)
    assert tile.read_text() == wanted

    tile.write_text(original)
    _hand_over(fixes, None)
    assert tile.read_text() == wanted


def test_a_rewrite_that_is_not_proved_the_same_is_not_handed_over(estate, tile, capsys):
    def refused():
        raise LakebillError("Trino is away.")

    rules = [
        patching(tile, "sum", "max", prove=lambda: prove.Proof("different", "A row differs.")),
        patching(tile, "code", "pin", prove=refused),
        patching(tile, "10", "5", prove=lambda: prove.Proof("same", "All rows agree.")),
        patching(tile, "email", "mail", no_longer_sees="Rows older than 3 days."),
    ]

    assert {found.proof for found in advise_on(estate.open(), rules).findings} == {None}

    found = advise_on(estate.open(), rules, prove=True)
    advice.print_advice(found)
    fixes, text = advice.fixes(found.findings), capsys.readouterr().out

    assert [finding.subject for finding in fixes.included] == ["tile 5", "tile mail"]
    assert [why for _, why in fixes.left_out] == [
        "its proof says unproven",
        "its proof says different",
    ]
    assert (found.findings[-1].subject, found.findings[-1].monthly_saving) == ("tile max", None)
    assert "unproven: Trino is away." in text
    assert "Rows older than 3 days." in text


def test_of_two_targets_manifests_the_one_that_the_queries_use_is_taken(estate):
    for schema, names in (("dev", ["orders", "draft"]), ("prod", ["orders"])):
        nodes = dict(node(f"model.shop.{name}", schema=schema) for name in names)
        estate.write(f"{schema}/target/manifest.json", {"nodes": nodes, "sources": {}})
    estate.query(reads={"lake.prod.orders": 1})

    project = estate.open(dbt_manifests=["*/target/manifest.json"]).project

    assert list(project.by_table) == ["lake.prod.orders"]


def test_a_trino_that_is_not_set_is_a_reason_and_not_an_error(estate, tile):
    def needs_trino(estate):
        return [estate.estimator]

    assert "No Trino is set" in estate.advice(needs_trino).not_run["needs_trino"]


def test_a_project_keeps_its_own_nodes_when_another_lists_them_too(estate):
    orders = "model.shop.orders"
    manifests = {
        "finance": [node("model.finance.revenue", [orders], raw_code="a"), node(orders)],
        "shop": [node(orders, raw_code="b")],
    }
    for folder, nodes in manifests.items():
        estate.write(f"{folder}/target/manifest.json", {"nodes": dict(nodes), "sources": {}})
    estate.query(reads={"lake.marts.revenue": 1})

    project = estate.open(dbt_manifests=["*/target/manifest.json"]).project

    assert project.root_of(project.nodes[orders]).name == "shop"


def test_sql_that_cannot_be_parsed_is_passed_over_in_silence(estate, caplog):
    for text in ("SHOW STATS FOR t WHERE pin = '1234'", "select (((", "(" * 5_000, None):
        estate.query(text)

    assert [shape.tree for shape in estate.open().shapes] == [None] * 4
    assert not caplog.records

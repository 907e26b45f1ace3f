from dataclasses import replace
from pathlib import Path
from textwrap import dedent, indent

import pytest

from lakebill.patching import GenericTest, NoSafePatchError, Patch, TextFile, add_where

ABOVE = """\
models:
  - name: other
    columns: [{name: id, tests: [unique]}]
  - name: orders  # the fact
    columns:
      - name: id
"""
UNIQUE = GenericTest("unique", "unique_orders_id", "orders", {"column_name": "id"})


def document(tests):
    return (
        ABOVE + indent(dedent(tests).lstrip("\n"), " " * 8) + "\n\n      # next\n      - name: b\n"
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "tests:\n- unique  # key\n- not_null",
            'tests:\n- unique:  # key\n    config:\n      where: "X"\n- not_null',
        ),
        ("tests: [unique, not_null]", 'tests: [{unique: {config: {where: "X"}}}, not_null]'),
        ("tests:\n- unique:", 'tests:\n- unique: {config: {where: "X"}}'),
        ("tests:\n- unique: {}", 'tests:\n- unique: {config: {where: "X"}}'),
        (
            "data_tests:\n- unique:\n    description: |\n      One.",
            'data_tests:\n- unique:\n    description: |\n      One.\n    config:\n      where: "X"',
        ),
        (
            "tests:\n- unique:\n    config: {severity: warn}",
            'tests:\n- unique:\n    config: {severity: warn, where: "X"}',
        ),
        (
            "tests:\n- unique:\n    config:\n      where: a or b  # live",
            'tests:\n- unique:\n    config:\n      where: "(a or b) and X"  # live',
        ),
        ("tests:\n- unique: {where: a}", 'tests:\n- unique: {where: "(a) and X"}'),
        (
            "tests:\n- test_name: unique",
            'tests:\n- test_name: unique\n  config:\n    where: "X"',
        ),
        (
            "tests:\n- unique: {name: another}\n- unique: {name: unique_orders_id}",
            "tests:\n- unique: {name: another}\n"
            '- unique: {name: unique_orders_id, config: {where: "X"}}',
        ),
    ],
)
def test_a_where_is_added_to_a_test_however_it_is_written(saved, before, after, newline):
    file = saved("\ufeff" + document(before).replace("\n", newline), "schema.yml")
    patched = Patch.of(add_where(file, UNIQUE, "X")).texts[file]
    assert patched == "\ufeff" + document(after).replace("\n", newline)


@pytest.mark.parametrize(
    ("tests", "reason"),
    [
        ("tests:\n- unique: {config: &c {severity: warn}}\n- not_null: {config: *c}", "anchor"),
        ("tests:\n- not_null: {config: &c {severity: warn}}\n- unique: {config: *c}", "anchor"),
        ("tests: [not_null]", "cannot be told"),
        ("tests: [", "not YAML"),
    ],
)
def test_a_change_that_would_reach_other_tests_is_refused(saved, tests, reason):
    with pytest.raises(NoSafePatchError, match=reason):
        add_where(saved(document(tests), "schema.yml"), UNIQUE, "X")


def test_a_test_that_versions_share_is_not_narrowed_for_all_of_them():
    text = """models:
      - {name: orders, versions: [{v: 1}, {v: 2}], columns: [{name: id, tests: [unique]}]}"""

    with pytest.raises(NoSafePatchError, match="several versions"):
        add_where(TextFile(Path("a.yml"), text), UNIQUE, "day > 1")


def test_a_date_may_be_a_key_elsewhere_in_the_file():
    text = """models:
      - {name: orders, meta: {2026-01-05: moved}, columns: [{name: id, tests: [unique]}]}"""

    edit = add_where(TextFile(Path("a.yml"), text), UNIQUE, "day > 1")

    assert edit.text == '{unique: {config: {where: "day > 1"}}}'


def test_a_where_inherited_from_the_project_is_not_replaced(saved):
    inheriting = replace(UNIQUE, has_where=True)

    with pytest.raises(NoSafePatchError, match="inherits"):
        add_where(saved(document("tests: [unique]"), "schema.yml"), inheriting, "X")

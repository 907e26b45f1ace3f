from pathlib import Path

import pytest

from lakebill.patching import Patch
from lakebill.patching.patch import TextFile
from lakebill.report.diffs import diff_lines

MODEL = """{# it's for acme #}
select 'two
acme lines', 1_234 -- acme
from {{ ref('orders') }} where {{ matches("acme") }}
and day > 7
"""


def lines(name, text, old, new, masked=True):
    at = text.index(old)
    patch = Patch.of(TextFile(Path(name), text).edit(at, at + len(old), new))
    return ["".join(line) for line in diff_lines(patch, masked=masked)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_model_keeps_its_layout_and_names_and_loses_its_literals(newline):
    assert lines("a.sql", MODEL.replace("\n", newline), "> 7", "> 3") == [
        "@a.sql, line 3",
        " , ?? -- ...",
        " from {{ ref('orders') }} where {{ matches(?) }}",
        "-and day > ?",
        "+and day > ?",
        " ",
    ]


def test_yaml_shows_only_what_changed():
    text = "description: acme's orders\ntests:\n  - unique\n"
    added = "- unique\n    where: \"client = 'acme'\""

    assert lines("a.yml", text, "- unique", added) == ["@a.yml, line 4", "+    where: ?"]
    assert "acme" in lines("a.yml", text, "- unique", added, masked=False)[-2]


def test_sql_that_cannot_be_masked_is_hidden():
    assert "acme" not in "".join(lines("a.sql", "select 'acme\nfrom t", "from t", "from u"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sql", "select 1 from t where customer = '{{ var('customer', 'Big acme') }}' and x"),
        ("a.sql", "select {{ f('it\\'s\nacme') }} {# acme #} from t where x"),
        ("a.sql", "select 1 {% set names = ['acme'] %} from t where x"),
        ("a.yml", "- accepted_values: {values: [gold, acme], config: x}  # ask acme"),
    ],
)
def test_no_way_of_writing_a_value_shows_it(name, text):
    shown = "".join(lines(name, text, " x", " y"))

    assert "?" in shown and "acme" not in shown and "hidden" not in shown

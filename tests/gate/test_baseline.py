import pytest

from lakebill.errors import LakebillError
from lakebill.gate import Baseline, Item

FORMAT_1 = """{
  "conditions": {"trino": "476"},
  "format": 1,
  "scanned_bytes": {"model a": 7, "test b": 20, "phase build": 30, "phase checks": 5, "tile c": 0}
}
"""
FORMAT_2 = """{
  "conditions": {
    "trino": "476"
  },
  "format": 2,
  "items": {
    "tile c": {
      "code": "0a1b2c3d",
      "logical_bytes": 16,
      "reads": {
        "a": "day, id"
      },
      "requests": 3,
      "scanned_bytes": 0
    }
  },
  "source_rows": {
    "raw.a": 2
  }
}
"""


def read(tmp_path, text):
    (tmp_path / "baseline.json").write_text(text, newline="")
    return Baseline.read(tmp_path / "baseline.json")


def test_format_1_opens_with_every_byte_and_no_invented_figure(tmp_path):
    baseline = read(tmp_path, FORMAT_1)

    assert baseline.conditions == {"trino": "476"}
    assert baseline.items == {
        "model a": Item(7),
        "test b": Item(20),
        "other queries of the build": Item(3),
        "job checks": Item(5),
        "tile c": Item(0),
    }


@pytest.mark.parametrize("saved", [FORMAT_2, "\ufeff" + FORMAT_2.replace("\n", "\r\n")])
def test_format_2_is_read_and_written_unchanged(tmp_path, saved):
    read(tmp_path, saved).write(tmp_path / "again.json")

    assert (tmp_path / "again.json").read_text() == FORMAT_2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FORMAT_2.replace('"format": 2', '"format": 3'), "Upgrade lakebill"),
        (FORMAT_1.replace(": 7", ": null"), "scanned_bytes.model a"),
        (FORMAT_2.replace(": 16", ": -16"), "items.tile c.logical_bytes"),
        ("<<<<<<< HEAD\n" + FORMAT_2, "Invalid JSON"),
    ],
)
def test_an_unreadable_baseline_names_the_cause(tmp_path, text, message):
    with pytest.raises(LakebillError, match=message):
        read(tmp_path, text)


def test_a_missing_baseline_says_how_to_write_one(tmp_path):
    with pytest.raises(LakebillError, match="--update"):
        Baseline.read(tmp_path / "baseline.json")

import subprocess

import pytest

from lakebill.errors import LakebillError
from lakebill.patching import NoSafePatchError, Patch, TextFile

SQL = "-- caf\u00e9 \x0c\u2028\nselect a\nfrom t\nwhere b = 1\n"
AS_SAVED = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "no last newline": lambda text: text.rstrip("\n"),
    "all three": lambda text: "\ufeff" + text.rstrip("\n").replace("\n", "\r\n"),
}


def swap(file, old, new):
    start = file.text.index(old)
    return Patch.of(file.edit(start, start + len(old), new))


@pytest.mark.parametrize("form", AS_SAVED)
def test_git_applies_two_findings_edits_to_neighbouring_lines(saved, tmp_path, form):
    file = saved(AS_SAVED[form](SQL), "project/my models/m.sql")
    both, left_out = Patch.together([swap(file, "1", "1\n  and c"), swap(file, "from t", "from u")])
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    below_the_top = tmp_path / "project"
    diff = both.diff(below_the_top).encode()
    subprocess.run(["git", "apply"], input=diff, cwd=below_the_top, check=True)
    expected = SQL.replace("from t", "from u").replace("1", "1\n  and c")
    assert file.path.read_bytes().decode() == AS_SAVED[form](expected)
    assert not left_out


def test_a_patch_that_overlaps_an_earlier_one_is_left_out_and_a_repeat_is_made_once(saved):
    file = saved(SQL)
    first, clashing = swap(file, "b = 1", "b = 2"), swap(file, "1", "3")
    together, left_out = Patch.together([first, clashing, first])
    assert together.texts == {file: SQL.replace("1", "2")}
    assert left_out == [clashing]


def test_applying_keeps_the_mode_and_writes_nothing_if_any_file_has_changed(saved):
    one, other = saved(SQL, "a.sql"), saved(SQL, "b.sql")
    one.path.chmod(0o640)
    other.path.write_text("select 2")
    with pytest.raises(LakebillError, match=r"b\.sql has changed"):
        Patch.together([swap(one, "1", "2"), swap(other, "1", "2")])[0].apply()
    assert TextFile.read(one.path) == one
    swap(one, "1", "2").apply()
    assert TextFile.read(one.path).text == SQL.replace("1", "2")
    assert one.path.stat().st_mode & 0o777 == 0o640


def test_a_file_outside_the_current_folder_is_named_from_its_own(saved, tmp_path):
    patch = swap(saved(SQL), "1", "2")
    assert patch.root == tmp_path
    assert patch.diff().startswith("--- a/model.sql\n+++ b/model.sql\n")


def test_a_file_that_is_not_utf8_is_not_patched(tmp_path):
    (path := tmp_path / "m.sql").write_bytes(SQL.encode("utf-16"))
    with pytest.raises(NoSafePatchError, match="not UTF-8"):
        TextFile.read(path)

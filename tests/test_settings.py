import os
from pathlib import Path

import pytest

from lakebill.errors import LakebillError
from lakebill.settings import load_settings


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("LAKEBILL_")]:
        monkeypatch.delenv(name)


def test_flags_then_variables_then_the_file_then_the_lab(monkeypatch):
    Path(".lakebill").mkdir()
    Path(".lakebill/connection.toml").write_text('prefix = "s3://lab"')
    assert load_settings().prefix == "s3://lab"

    Path("lakebill.toml").write_text('prefix = "s3://file"')
    assert load_settings().prefix == "s3://file"

    monkeypatch.setenv("LAKEBILL_PREFIX", "s3://variable")
    assert load_settings(prefix=None).prefix == "s3://variable"
    assert load_settings(prefix="s3://flag").prefix == "s3://flag"


def test_a_variable_overrides_one_key_of_a_table(monkeypatch):
    Path("lakebill.toml").write_text("[lab]\nseed = 3\ndays = 20")
    monkeypatch.setenv("LAKEBILL_LAB__DAYS", "30")

    assert (load_settings().lab.seed, load_settings().lab.days) == (3, 30)


@pytest.mark.parametrize(
    ("text", "message"),
    [("[lab]\ndays = 3", "lab.days"), ("[lab]\ndayz = 30", "lab.dayz"), ("[lab", "not valid TOML")],
)
def test_a_bad_setting_is_named(text, message):
    Path("lakebill.toml").write_text(text)

    with pytest.raises(LakebillError, match=message):
        load_settings()


def test_two_labs_in_one_folder_do_not_share_their_work():
    assert load_settings().work_dir == Path("work")
    assert load_settings(state_dir=".lakebill-second").work_dir == Path("work/lakebill-second")


def test_trinos_heap_follows_the_labs_size_unless_it_is_set():
    assert load_settings().trino_heap_mib == 2_560
    assert load_settings(lab={"days": 270}).trino_heap_mib == 4_140
    assert load_settings(lab={"days": 270}, stack={"trino_heap_mib": 2_000}).trino_heap_mib == 2_000


def test_another_catalog_takes_nothing_from_the_labs(monkeypatch):
    Path(".lakebill").mkdir()
    lab = 'catalog = "lake"\nprefix = "s3://lake"\n[catalog_properties]\ntype = "sql"'
    Path(".lakebill/connection.toml").write_text(lab)
    assert load_settings(catalog="lake").catalog_properties == {"type": "sql"}

    monkeypatch.setenv("LAKEBILL_CATALOG", "prod")

    assert (load_settings().catalog_properties, load_settings().prefix) == ({}, None)

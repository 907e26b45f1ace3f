import pytest

from lakebill.errors import LakebillError
from lakebill.gate.policy import Policy
from lakebill.gate.project import read_tiles


def tiles_of(folder, name, sql):
    path = folder / "sql/tiles" / name
    path.parent.mkdir(parents=True)
    path.write_text(sql)
    return read_tiles(folder, Policy())


def test_a_tile_may_be_in_a_subfolder(tmp_path):
    assert list(tiles_of(tmp_path, "finance/week.SQL", "select 1")) == ["finance/week"]


def test_a_statement_that_writes_is_no_tile(tmp_path):
    with pytest.raises(LakebillError, match=r"tidy\.sql is not a query"):
        tiles_of(tmp_path, "tidy.sql", "delete from prod.orders")

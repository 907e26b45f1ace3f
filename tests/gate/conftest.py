"""A dbt project that is not the lab's, gated by the real command in this process."""

import json
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lakebill.cli import app
from lakebill.connections.trino import Trino
from tests.estate import estate  # noqa: F401

POLICY = """
vars = { run_date = 2026-01-05 }
incremental_vars = { run_date = 2026-01-06 }
"""
EVENTS = """
SELECT n AS id, date '2026-01-01' + n % 6 * INTERVAL '1' DAY AS day, n % 7 AS store_id,
    n * 37 % 1000 AS amount, to_hex(md5(to_utf8(CAST(n AS varchar)))) AS note
FROM UNNEST(sequence({}, {})) AS t (n)
"""


@dataclass
class Shop:
    folder: Path
    trino: Trino
    source: str

    def gate(self, *arguments):
        result = CliRunner().invoke(app, ["gate", "--json", *arguments], catch_exceptions=False)
        verdict = json.loads(result.stdout)
        assert result.exit_code == (0 if verdict["passed"] else 1)
        return verdict | {"items": {item["name"]: item for item in verdict["items"]}}

    def edit(self, file, old, new):
        text = (self.folder / file).read_text()
        assert text.count(old) == 1
        (self.folder / file).write_text(text.replace(old, new))

    def add_events(self, first, last):
        self.trino.run(f"INSERT INTO {self.source}.events {EVENTS.format(first, last)}")

    def restore(self):
        shutil.copytree(Path(__file__).with_name("shop"), self.folder, dirs_exist_ok=True)
        (self.folder / "cost").mkdir(exist_ok=True)
        (self.folder / "cost/gate.toml").write_text(POLICY)


@pytest.fixture(scope="module")
def shop_at_first(running_stack, tmp_path_factory):
    shop = Shop(
        tmp_path_factory.mktemp("shop"), Trino(running_stack), f"till_{secrets.token_hex(4)}"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAKEBILL_STATE_DIR", str(running_stack.state_dir.absolute()))
        patch.setenv("LAKEBILL_LEDGER", str(tmp_path_factory.mktemp("ledger")))
        patch.setenv("SHOP_SOURCE_SCHEMA", shop.source)
        patch.chdir(shop.folder)
        shop.restore()
        shop.trino.run(f"CREATE SCHEMA {shop.source}")
        try:
            shop.trino.run(
                f"CREATE TABLE {shop.source}.events WITH (partitioning = ARRAY['day']) "
                f"AS {EVENTS.format(1, 6_000)}"
            )
            yield shop
        finally:
            shop.trino.run(f"DROP SCHEMA {shop.source} CASCADE")


@pytest.fixture(scope="module")
def first_baseline(shop_at_first):
    assert shop_at_first.gate("--update")["passed"]
    return json.loads((shop_at_first.folder / "cost/baseline.json").read_text())


@pytest.fixture
def shop(shop_at_first, first_baseline):
    """With its baseline written, and its files put back afterwards."""
    yield shop_at_first
    shop_at_first.restore()

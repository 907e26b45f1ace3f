import secrets

import pytest

from lakebill.connections.trino import Trino


@pytest.fixture(scope="module")
def schema(running_stack):
    trino, name = Trino(running_stack), f"pruning_{secrets.token_hex(3)}"
    trino.run(f"CREATE SCHEMA {name}")
    yield name
    trino.run(f"DROP SCHEMA {name} CASCADE")

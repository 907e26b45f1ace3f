import secrets

import pytest

from lakebill.connections.trino import Trino


@pytest.fixture(scope="package")
def trino(running_stack):
    """A session in a schema of these tests' own, which `trino.schema` names."""
    schema = f"prove_test_{secrets.token_hex(3)}"
    session = Trino(running_stack, schema=schema)
    session.schema = schema
    session.run(f"CREATE SCHEMA {schema}")
    yield session
    session.run(f"DROP SCHEMA {schema} CASCADE")

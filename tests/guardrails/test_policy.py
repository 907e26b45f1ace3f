import json
import secrets
from pathlib import Path

import pytest

from lakebill import guardrails
from lakebill.connections.trino import QueryFailedError, Trino
from lakebill.errors import LakebillError

EXAMPLE = Path(__file__).parents[2] / "cost/guardrails.toml"


def test_the_command_writes_whole_files_and_parts_under_names_that_tell_them_apart(
    lakebill, tmp_path
):
    assert lakebill("guardrails", EXAMPLE, "--out", "etc").returncode == 0

    written = {
        str(p.relative_to(tmp_path / "etc")): p.read_text() for p in tmp_path.glob("etc/**/*.*")
    }
    assert written["config.properties.add"] == f"query.max-scan-physical-bytes={2**40}B\n"
    assert written["catalog/lake.properties.add"].endswith("-schemas=optimised\n")
    roles = json.loads(written["session-property-config.json"])
    assert roles[1] == {
        "user": "superset|looker_.*",
        "sessionProperties": {"query_max_scan_physical_bytes": f"{50 * 2**30}B"},
    }
    listed = json.loads(lakebill("guardrails", EXAMPLE, "--json").stdout)["files"]
    assert sorted(file["text"] for file in listed) == sorted(written.values())


def test_it_replaces_no_file(lakebill, tmp_path):
    (tmp_path / "rules.json").write_text("mine")

    done = lakebill("guardrails", EXAMPLE, "--out", ".")

    assert (done.returncode, "Name a new folder" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "guards nothing"),
        ('max_bytes = "lots"', "'lots' is not a size"),
        ('max_bytes = "1GB"\nroles.bi = {users = ["a"], max_bytes = "2GB"}', "that of the role bi"),
        ('max_bytes = "1GB"\nroles.bi = {max_bytes = "1MB"}', "users or resource_groups"),
        ('max_bytes = "1GB"\nroles.bi = {users = ["a"], max_byte = 1}', "roles.bi.max_byte"),
        ('partition_filters.lake = ["a\\nconnector.name=jmx"]', "partition_filters.lake.0"),
        ('partition_filters."../lake" = []', "should match"),
    ],
)
def test_a_mistake_is_named(text, problem, tmp_path):
    (tmp_path / "policy.toml").write_text(text)

    with pytest.raises(LakebillError, match=problem):
        guardrails.read_policy(tmp_path / "policy.toml")


@pytest.mark.stack
def test_a_role_can_be_tried_in_a_session_on_the_lab(running_stack):
    schema, owner = f"guarded_{secrets.token_hex(3)}", Trino(running_stack)
    policy = guardrails.Policy.model_validate(
        {
            "max_bytes": "1GiB",
            "partition_filters": {"lake": [schema]},
            "roles": {"bi": {"users": ["bi"], "max_bytes": 1}},
        }
    )
    bi = Trino(running_stack, schema=schema, session=guardrails.session_properties(policy, "bi"))
    owner.run(f"CREATE SCHEMA {schema}")
    try:
        owner.run(
            f"CREATE TABLE {schema}.t (day, n) WITH (partitioning = ARRAY['day']) AS VALUES (1, 1)"
        )
        with pytest.raises(QueryFailedError, match="Filter required"):
            bi.run("SELECT * FROM t")
        with pytest.raises(QueryFailedError, match="Exceeded scan limit of 1B"):
            bi.run("""
                SELECT sum(bitwise_xor(n * a, b)) FROM t, UNNEST(sequence(1, 9999)) u(a),
                UNNEST(sequence(1, 9999)) v(b), UNNEST(sequence(1, 99)) w(c) WHERE day = 1""")
    finally:
        owner.run(f"DROP SCHEMA {schema} CASCADE")

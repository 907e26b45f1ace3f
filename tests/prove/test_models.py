import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from lakebill.connections.store import s3_bucket

pytestmark = pytest.mark.stack

SOURCES = "sources: [{name: raw, schema: '{{ target.schema }}', tables: [{name: events}]}]"
STAGING = "{{ config(materialized='view') }} select * from {{ source('raw', 'events') }}"
REBUILT = "select day, sum(amount) as amount from {{ ref('staged') }} group by day"
WINDOWED = """
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='day') }}
    select day, sum(amount) as amount from {{ ref('staged') }}
    {% if is_incremental() %} where day >= FIRST_DAY {% endif %} group by day"""
MERGED = """
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='day', BOUND) }}
    select day, sum(amount) as amount from {{ ref('staged') }} group by day"""


@pytest.fixture(scope="module")
def built(trino):
    """`daily` is up to date. Its last run took in day 3, and a late event of day 2."""
    trino.run("""
        CREATE TABLE events (day, amount) WITH (partitioning = ARRAY['day'])
        AS VALUES (1, 10), (2, 20), (2, 5), (3, 30)""")
    trino.run("CREATE VIEW staged AS SELECT * FROM events")
    trino.run("CREATE TABLE audit (line varchar)")
    for rows in ("(1, BIGINT '10'), (2, 20)", "(1, BIGINT '10'), (2, 25), (3, 30)"):
        trino.run(f"CREATE OR REPLACE TABLE daily (day, amount) AS VALUES {rows}")
    return trino


@pytest.fixture
def project(built, tmp_path):
    def write(name, daily, staged=STAGING, settings=""):
        files = {
            "dbt_project.yml": f"name: shop\nprofile: none\n{settings}",
            "models/daily.sql": daily,
            "models/staged.sql": staged,
            "models/sources.yml": SOURCES,
            # It ignores the target, as many projects' own do.
            "macros/names.sql": "{% macro generate_schema_name(name, node) %}"
            f"{built.schema}"
            "{% endmacro %}",
        }
        for path, text in files.items():
            (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / path).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def proof_of(running_stack, built):
    from lakebill.prove.models import prove_model

    was = state_of(built)
    yield partial(prove_model, running_stack, model="daily", schema=built.schema)
    assert state_of(built) == was


def state_of(trino):
    commits = 'SELECT count(*) FROM "audit$snapshots", "daily$snapshots"'
    return trino.run("SHOW TABLES").rows, trino.run(commits).rows


def scratch_of(proof, trino):
    asked = (
        f"SELECT query FROM system.runtime.queries WHERE query_id IN {tuple(proof.after.query_ids)}"
    )
    texts = " ".join(text for (text,) in trino.run(asked).rows)
    return texts[texts.index("lakebill_prove_") :][: len("lakebill_prove_") + 8]


def test_a_window_is_proved_from_before_the_last_run_and_nothing_else_is_touched(
    project, proof_of, built, running_stack
):
    meddling = f"""
on-run-end: ["drop table {built.schema}.audit"]
models:
  shop:
    daily:
      +schema: custom
      +post-hook: ["insert into {built.schema}.audit values '{{{{ invocation_id }}}}'"]
      +grants: {{select: [everyone]}}
      +properties: {{location: "'{running_stack.prefix}/{built.schema}_misplaced'"}}
"""
    before = project("before", REBUILT, settings=meddling + "      +materialized: table")
    after = project("after", WINDOWED.replace("FIRST_DAY", "2"), settings=meddling)

    proof = proof_of(before, after)

    assert (proof.verdict, proof.after.rows) == ("same", 3)
    assert proof.notes[1].endswith(f"insert into {built.schema}.audit values ?")
    scratch = scratch_of(proof, built)
    assert (scratch,) not in built.run("SHOW SCHEMAS").rows
    bucket = s3_bucket(running_stack.catalog_properties, running_stack.prefix.removeprefix("s3://"))
    assert not [
        *bucket.list(f"warehouse/{scratch}").collect(),
        *bucket.list(f"{built.schema}_misplaced").collect(),
    ]
    assert sorted(path.name for path in after.iterdir()) == ["dbt_project.yml", "macros", "models"]


def test_a_merge_bound_that_doubles_a_row_is_caught(project, proof_of, built):
    before = project("before", MERGED.replace("BOUND", ""))
    after = project(
        "after", MERGED.replace("BOUND", "incremental_predicates=['DBT_INTERNAL_DEST.day > 1']")
    )

    proof = proof_of(before, after, scratch=built.schema)

    assert [(row.side, row.values) for row in proof.sample] == [("after", ["1", "10"])]


@pytest.mark.accept
def test_a_window_that_misses_a_late_event_is_caught(project, proof_of):
    proof = proof_of(
        project("before", REBUILT), project("after", WINDOWED.replace("FIRST_DAY", "3"))
    )

    assert [row.values for row in proof.sample] == [["2", "25"], ["2", "20"]]


@pytest.mark.accept
def test_a_run_with_nothing_new_is_unproven(project, proof_of, built):
    [(current,)] = built.run("SELECT snapshot_id FROM \"daily$refs\" WHERE name = 'main'").rows
    idle = project("after", WINDOWED.replace("FIRST_DAY", "99"))

    proof = proof_of(project("before", REBUILT), idle, start_snapshot=current)

    assert (proof.verdict, "as they found it" in proof.reason) == ("unproven", True)


@pytest.mark.accept
def test_a_change_that_only_a_full_refresh_shows_is_caught(project, proof_of):
    windowed = WINDOWED.replace("FIRST_DAY", "2")
    after = project(
        "after", windowed.replace("{% endif %}", "{% else %} where day > 1 {% endif %}")
    )

    proof = proof_of(project("before", windowed), after)

    assert (proof.verdict, proof.reason[:18]) == ("different", "In a full refresh:")


@pytest.mark.accept
def test_a_changed_variable_of_a_view_upstream_is_part_of_the_change(project, proof_of):
    staged = STAGING + " where amount > {{ var('least') }}"
    before, after = (project(f"from{n}", REBUILT, staged, f"vars: {{least: {n}}}") for n in (0, 5))

    assert [row.values for row in proof_of(before, after).sample] == [["2", "25"], ["2", "20"]]


def test_a_changed_incremental_run_upstream_is_not_passed_over(project, proof_of):
    staged = STAGING.replace("view", "incremental") + "{% if is_incremental() %} where day > "
    before, after = (project(f"from{n}", REBUILT, f"{staged}{n} {{% endif %}}") for n in (0, 5))

    proof = proof_of(before, after)

    assert proof.verdict == "unproven" and "model.shop.staged differs too" in proof.reason


@pytest.mark.accept
@pytest.mark.parametrize(("table", "verdict"), [("{{ this }}", "different"), ("audit", "unproven")])
def test_a_new_hook_runs_only_on_the_models_own_table(project, proof_of, table, verdict):
    hook = f"{{{{ config(post_hook='delete from {table} where day = 1') }}}}"

    assert proof_of(project("before", REBUILT), project("after", hook + REBUILT)).verdict == verdict


def test_ctrl_c_stops_the_query_and_drops_what_was_built(project, built, running_stack):
    endless = """
        select sum(bitwise_xor(amount * a, b * c)) as n from {{ ref('staged') }},
        unnest(sequence(1, 9999)) t(a), unnest(sequence(1, 9999)) u(b),
        unnest(sequence(1, 98)) v(c)"""
    sides = project("before", REBUILT), project("after", endless)
    running = f"""
        SELECT regexp_extract(query, 'lakebill_prove_\\w{{8}}') FROM system.runtime.queries
        WHERE state = 'RUNNING' AND query LIKE '%{built.schema}%1, 9' || '8)%'"""
    command = [sys.executable, "-m", "lakebill", "prove", *sides, "--model", "daily"]
    url = {"LAKEBILL_TRINO_URL": f"{running_stack.trino_url}/{built.schema}"}

    # A shell's background job ignores Ctrl-C, and so would its children.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, env=os.environ | url, preexec_fn=heed) as process:
        while not (scratch := built.run(running).rows):
            assert process.poll() is None
            time.sleep(0.5)
        assert scratch[0] in built.run("SHOW SCHEMAS").rows
        process.send_signal(signal.SIGINT)

    assert process.returncode == 130
    assert scratch[0] not in built.run("SHOW SCHEMAS").rows
    assert not built.run(running).rows

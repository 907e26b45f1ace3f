import json
from functools import partial

import pytest

from lakebill import meter, prove
from lakebill.errors import LakebillError
from lakebill.ledger import Ledger
from lakebill.prove import rows

pytestmark = pytest.mark.stack

ALL, ONE_DAY = "SELECT * FROM sales WHERE abs(id) <= 10", "SELECT * FROM sales WHERE day = 1"


@pytest.fixture(scope="module")
def proof_of(running_stack, trino):
    trino.run("""
        CREATE TABLE sales WITH (partitioning = ARRAY['day']) AS
        SELECT id, (id + 9) / 10 AS day, 'mira@example.com' AS buyer
        FROM UNNEST(sequence(1, 30)) AS t (id)""")
    return partial(prove.prove, running_stack, schema=trino.schema)


@pytest.fixture
def command(lakebill, running_stack, trino, proof_of, tmp_path):
    def run(before, after, *options):
        (tmp_path / "before.sql").write_text(before)
        (tmp_path / "after.sql").write_bytes(f"-- rewritten\r\n{after};\r\n".encode("utf-8-sig"))
        url = f"{running_stack.trino_url}/{trino.schema}"
        return lakebill(
            "prove", "before.sql", "after.sql", *options, env={"LAKEBILL_TRINO_URL": url}
        )

    return run


def test_each_side_has_the_bytes_and_requests_that_the_ledger_has(proof_of, running_stack):
    proof = prove.with_requests(running_stack, proof_of(ALL, ONE_DAY))

    meter.settle(running_stack)
    db = Ledger(running_stack.collector_ledger).connect()
    recorded = dict(db.sql("SELECT query_id, scanned_bytes FROM queries").fetchall())
    assert (proof.verdict, proof.before.rows) == ("same", 10)
    assert proof.before.scanned_bytes > 2 * proof.after.scanned_bytes > 0
    assert proof.before.requests > proof.after.requests > 0
    for side in (proof.before, proof.after):
        assert side.scanned_bytes == recorded[side.query_ids[0]]


def test_a_write_between_the_sides_is_not_seen_even_through_views(proof_of, trino, monkeypatch):
    trino.run("CREATE TABLE live AS SELECT 1 AS n")
    trino.run("CREATE VIEW inner_view AS SELECT n, 'x' AS label FROM live")
    trino.run(
        "CREATE VIEW outer_view AS WITH live AS (SELECT * FROM inner_view) SELECT * FROM live"
    )
    tally = rows._Result.tally

    def tally_then_write(result):
        counted = tally(result)
        trino.run("INSERT INTO live VALUES 2")
        return counted

    monkeypatch.setattr(rows._Result, "tally", tally_then_write)
    view = f"{trino.schema}.outer_view"
    # From another schema, where the views' unqualified names mean nothing.
    proof = proof_of(
        f"TABLE {view}", f"SELECT {view}.n, label FROM -- a table\n{view}", schema="elsewhere"
    )

    assert (proof.verdict, proof.after.rows, proof.notes) == ("same", 1, [])
    assert list(proof.snapshots) == [f"lake.{trino.schema}.live"]
    assert trino.run("SELECT count(*) FROM outer_view").rows == [(3,)]


def test_a_table_whose_columns_changed_since_its_snapshot_is_read_as_it_is_now(proof_of, trino):
    trino.run("CREATE TABLE evolved AS SELECT 1 AS n")
    trino.run("ALTER TABLE evolved ADD COLUMN added integer")

    proof = proof_of("SELECT * FROM evolved", "SELECT n FROM evolved")

    assert (proof.verdict, "added integer before" in proof.reason) == ("different", True)
    assert "Not pinned" in proof.notes[0]


def test_both_sides_read_one_clock(proof_of):
    by_the_millisecond = """
        SELECT n, current_date AS today FROM UNNEST(sequence(0, 999)) AS t (n)
        WHERE n = millisecond(now())"""

    assert proof_of(by_the_millisecond, by_the_millisecond).same


def test_a_rewrite_can_hold_in_one_time_zone_alone(proof_of):
    noon = "SELECT TIMESTAMP '2026-07-01 12:00 UTC' = TIMESTAMP '2026-07-01 12:00' AS is_noon"

    assert proof_of(noon, "SELECT true AS is_noon").same
    assert not proof_of(noon, "SELECT true AS is_noon", time_zone="Europe/London").same


def test_a_volatile_function_is_found_inside_a_view(proof_of, trino):
    trino.run("CREATE VIEW sampled AS SELECT * FROM sales WHERE rand() < 2")

    proof = proof_of("SELECT * FROM sales", "SELECT * FROM sampled")

    assert (proof.verdict, proof.before.scanned_bytes) == ("unproven", None)


def test_two_empty_results_are_unproven(proof_of):
    proof = proof_of(f"{ALL} AND false", f"{ONE_DAY} AND id < 0")

    assert (proof.verdict, proof.reason) == ("unproven", "Both results are empty.")


def test_a_query_that_passes_the_cap_is_cancelled(proof_of, trino):
    endless = """
        SELECT sum(bitwise_xor(id * a, b * c)) FROM sales, UNNEST(sequence(1, 9999)) t(a),
        UNNEST(sequence(1, 9999)) u(b), UNNEST(sequence(1, 99)) v(c)"""

    proof = proof_of(endless, endless, max_bytes=1_000)

    assert (proof.verdict, "past the cap of 1000 B" in proof.reason) == ("unproven", True)
    running = "SELECT query FROM system.runtime.queries WHERE state = 'RUNNING'"
    assert not [text for (text,) in trino.run(running).rows if trino.schema in text]


def test_checksums_that_differ_decide_even_if_the_cap_ends_the_search_for_rows(proof_of):
    sides = ALL, f"{ALL} AND id <> 3"
    whole = proof_of(*sides)

    proof = proof_of(*sides, max_bytes=whole.scanned_bytes - 1)

    assert (proof.verdict, proof.sample, len(whole.sample)) == ("different", [], 1)


def test_columns_left_out_of_the_comparison_are_still_measured(proof_of):
    proof = proof_of("SELECT id, day FROM sales", "SELECT DAY FROM sales", columns=["Day"])

    assert (proof.verdict, proof.columns) == ("same", ["day"])
    assert proof.before.scanned_bytes > proof.after.scanned_bytes


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("WITH FUNCTION one() RETURNS integer RETURN 1 SELECT one()", "WITH FUNCTION"),
        ("SELECT color('red')", "type cannot be compared"),
    ],
)
def test_valid_sql_that_cannot_be_compared_is_unproven(proof_of, sql, reason):
    proof = proof_of(sql, sql)

    assert (proof.verdict, reason in proof.reason) == ("unproven", True)


def test_a_mistake_is_reported_with_its_side_and_line(proof_of):
    with pytest.raises(LakebillError, match=r"AFTER: .*line 2:6: Table .*missing"):
        proof_of(ALL, "SELECT *\nFROM missing")


def test_the_command_exits_0_for_same(command):
    done = command(ALL, ONE_DAY, "--json")

    document = json.loads(done.stdout)
    assert (done.returncode, document["verdict"]) == (0, "same")
    assert document["before"]["scanned_bytes"] > document["after"]["scanned_bytes"]
    assert document["after"]["requests"] is None  # nothing collects into this ledger


def test_the_command_exits_1_with_the_rows_and_no_addresses(command):
    done = command(ALL, f"{ONE_DAY} AND id <> 3")

    assert done.returncode == 1
    assert done.stdout.startswith("different: 1 of 10 rows before and 0 of 9 after have no match.")
    assert "before  3   1    m***" in done.stdout
    assert "mira" not in done.stdout

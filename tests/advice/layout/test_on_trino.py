"""Each layout rule on real tables: its steps are run, and what they save is measured."""

import uuid
from datetime import timedelta
from decimal import Decimal

import pytest

from lakebill import meter, pricing
from lakebill.advice import Cut, Estate
from lakebill.advice.advising import advise_on
from lakebill.advice.rules import RULES, too_many_partitions
from lakebill.advice.rules.cold_partitions import cold_partitions
from lakebill.connections.trino import Trino
from lakebill.ledger import Ledger, Selection
from tests import estate as small

pytestmark = pytest.mark.stack

SCHEMA = f"layout_{uuid.uuid4().hex[:8]}"
NAMES = {
    "unread_columns",
    "mismatched_layout",
    "compaction_undid_pruning",
    "too_many_partitions",
    "small_files",
    "missing_aggregate",
}


def hashed(seed):
    return f"abs(from_big_endian_64(xxhash64(to_big_endian_64(id * 8 + {seed}))))"


ROWS = f"""
    SELECT {hashed(0)} AS x, {hashed(1)} % 2 AS kind, {hashed(2)} % 2 AS region,
        DATE '2026-01-01' + {hashed(3)} % 59 * INTERVAL '1' DAY AS day,
        {hashed(4)} % 50000 AS buyer, {hashed(5)} AS y
    FROM (
        SELECT a * 1000 + b AS id
        FROM UNNEST(sequence(0, 479)) t (a), UNNEST(sequence(0, 999)) u (b)
    )"""
WEEK = "day BETWEEN DATE '2026-02-20' AND DATE '2026-02-26'"


def copy(table, partitioning=None, where="true"):
    properties = f"WITH (partitioning = ARRAY['{partitioning}'])" if partitioning else ""
    return f"CREATE TABLE {table} {properties} AS SELECT * FROM base WHERE {where}"


WIDE = "CREATE OR REPLACE TABLE {table} AS\nSELECT * FROM {source}\n"
# By table: how it is made, its readers, the rule that should find it, and a part of the fix.
CASES = {
    "by_region": (
        [copy("by_region", "region")],
        [f"SELECT x, y FROM by_region WHERE {WEEK} ORDER BY x LIMIT 5"],
        "mismatched_layout",
        "partitioning = ARRAY['month(day)']",
    ),
    "looked_up": (
        [copy("looked_up")],
        ["SELECT * FROM looked_up WHERE buyer BETWEEN 70 AND 80"],
        "mismatched_layout",
        "sorted_by = ARRAY['buyer']",
    ),
    "compacted": (
        [
            copy("compacted", where="kind = 0"),
            "INSERT INTO compacted SELECT * FROM base WHERE kind = 1",
            "ALTER TABLE compacted EXECUTE optimize",
        ],
        ["SELECT x, y FROM compacted WHERE kind = 1 ORDER BY x LIMIT 5"],
        "compaction_undid_pruning",
        "partitioning = ARRAY['kind']",
    ),
    "in_pieces": (
        [copy("in_pieces", "day"), "ALTER TABLE in_pieces SET PROPERTIES partitioning = ARRAY[]"],
        ["SELECT buyer FROM in_pieces ORDER BY buyer LIMIT 5"],
        "small_files",
        "EXECUTE optimize;",
    ),
    "daily": (
        [copy("daily", "day")],
        ["SELECT buyer FROM daily ORDER BY buyer LIMIT 5"],
        "too_many_partitions",
        "partitioning = ARRAY['month(day)']",
    ),
    "base": (
        [],
        ["SELECT kind, count(*) AS n, avg(buyer) AS mean, max(x) AS top FROM base GROUP BY kind"]
        * 5,
        "missing_aggregate",
        "GROUP BY kind",
    ),
    "wide": (
        [],
        [WIDE.format(table="wide", source="base")] * 2 + ["SELECT max(buyer + kind) FROM wide"],
        "unread_columns",
        "Select only: kind, buyer",
    ),
}
NEAR_MISSES = {
    # Months would serve its reader worse than days do.
    "by_the_day": (
        [copy("by_the_day", "day")],
        ["SELECT * FROM by_the_day WHERE day = DATE '2026-02-02' ORDER BY x LIMIT 5"],
    ),
    # A distinct count cannot be added up, and its grain is as fine as the rows.
    "distinct": ([], ["SELECT region, count(DISTINCT y) FROM base GROUP BY region"] * 4),
    # Trino reads its source's small files whole, whatever the column list.
    "narrow": (
        [],
        [WIDE.format(table="narrow", source="by_the_day WHERE day < DATE '2026-01-03'")] * 2
        + ["SELECT max(buyer) FROM narrow"],
    ),
}


@pytest.fixture(scope="module")
def settings(running_stack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("estate")
    update = {"ledger": folder / "ledger", "dbt_manifests": []}
    settings = running_stack.model_copy(update=update)
    trino = Trino(settings, schema=SCHEMA)
    trino.run(f"CREATE SCHEMA {SCHEMA}")
    try:
        trino.run(f"CREATE TABLE base AS {ROWS}")
        for making, *_ in (CASES | NEAR_MISSES).values():
            for statement in making:
                trino.run(statement)
        yield settings
    finally:
        trino.run(f"DROP SCHEMA {SCHEMA} CASCADE")


@pytest.fixture(scope="module")
def findings(settings):
    with meter.record(settings, "readers") as recorded:
        trino = Trino(settings, schema=SCHEMA, source="test", tags=[recorded.tag])
        for _, readers, *_ in (CASES | NEAR_MISSES).values():
            for sql in readers:
                trino.run(sql)
    (settings.ledger.parent / "wide.sql").write_text(CASES["wide"][1][0])
    return advised(settings, prove=True)


def advised(settings, **options):
    rules = [rule for rule in RULES if rule.__name__ in NAMES]
    plan = pricing.load_plan("athena", settings.cost_dir, {"compute.minimum_bytes_per_query": 0})
    estate = Estate(settings, Selection(run="readers"), plan, masked=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(settings.ledger.parent)
        patch.setitem(too_many_partitions.__globals__, "MIN_PARTITIONS", 50)
        advice = advise_on(estate, rules, min_saving=Decimal(0), **options)
    assert advice.rules_run == [rule.__name__ for rule in rules]
    return {(found.subject.rpartition(".")[2], found.rule): found for found in advice.findings}


def test_each_waste_is_found_and_no_near_miss(findings):
    assert findings.keys() == {(table, rule) for table, (_, _, rule, _) in CASES.items()}


@pytest.fixture(scope="module")
def fixed(settings, findings):
    """Each table's first reader, run before and after the finding's own steps or patch."""
    results = {}
    for table, (_, [sql, *_], rule, _) in CASES.items():
        found, trino = findings[table, rule], Trino(settings, schema=SCHEMA)
        before = trino.run(sql)
        for step in found.steps:
            if step.startswith("In "):
                sql = step.partition(": ")[2]
            elif step.endswith(";"):
                trino.run(step)
        if found.patch:
            [sql] = found.patch.texts.values()
        results[table] = before, trino.run(sql)
    return results


@pytest.mark.parametrize("table", CASES)
def test_the_fix_saves_what_was_predicted(findings, fixed, table):
    *_, rule, expected = CASES[table]
    found, (before, after) = findings[table, rule], fixed[table]
    assert expected in "\n".join(found.steps)
    saved = before.stats["physicalInputBytes"] - after.stats["physicalInputBytes"]
    predicted = sum(cut.saved_bytes for cut in found.draft.effects if isinstance(cut, Cut))
    print(f"{table}: predicted {predicted:,.0f} B, measured {saved:,} B")
    assert predicted == pytest.approx(saved, rel=0.2)
    assert sorted(before.rows) == sorted(after.rows)
    if rule in ("unread_columns", "missing_aggregate"):
        assert found.proof.same


def test_a_table_that_has_been_rewritten_is_not_found_again(settings, fixed):
    assert {rule for _, rule in advised(settings)} <= {"unread_columns", "missing_aggregate"}


def cold(settings, folder, days, *others):
    """With a reader of the last days on each day of a history that starts on 20 February."""
    history, table = small.Estate(folder, Ledger(folder / "ledger")), f"lake.{SCHEMA}.by_the_day"
    start = (small.NOON.replace(month=2, day=20) - small.NOON).total_seconds()
    recent = "SELECT max(x) FROM by_the_day WHERE day >= current_date - INTERVAL '10' DAY"
    for day, sql, gb in [*((day, recent, 0.001) for day in range(days)), *others]:
        at = start + timedelta(days=day).total_seconds()
        history.query(sql, at=at, gb=gb, reads={table: gb}, default_schema=f"lake.{SCHEMA}")
    history.save()
    estate = Estate(settings.model_copy(update={"ledger": history.ledger.folder}))
    # At this size the requests to move a file cost more than a year of keeping it.
    store = estate.plan.store.model_copy(update={"requests": {}})
    estate.plan = estate.plan.model_copy(update={"store": store})
    return advise_on(estate, [cold_partitions], min_saving=Decimal(0))


def test_partitions_older_than_any_reader_reaches_are_priced_in_a_colder_tier(settings, tmp_path):
    [found] = cold(settings, tmp_path, 40).findings
    assert found.summary == "Its partitions before 2026-02-10 would cost less in STANDARD_IA."
    trino = Trino(settings)
    assert len(trino.run(found.steps[0]).rows) == 31 + 9
    sizes = found.steps[0].replace("file_path", "sum(file_size_in_bytes)")
    [(size_bytes,)] = trino.run(sizes).rows
    expected = size_bytes / 2**30 * (0.023 - 0.0125 - 0.01 / 12)
    assert float(found.monthly_saving) == pytest.approx(expected, rel=0.001)


def test_one_run_that_reached_further_back_keeps_those_partitions_warm(settings, tmp_path):
    one_day = "SELECT max(y) FROM by_the_day WHERE day = DATE '2026-{}'"
    runs = [(day, one_day.format(date), 1) for day, date in enumerate(["02-21", "02-01", "02-23"])]
    [found] = cold(settings, tmp_path, 100, *runs).findings
    assert found.summary == "Its partitions before 2026-02-01 would cost less in GLACIER_IR."


def test_nothing_is_cold_under_a_full_scan_or_a_short_history(settings, tmp_path):
    assert not cold(
        settings, tmp_path / "scanned", 40, (9, "SELECT max(y) FROM by_the_day", 0.02)
    ).findings
    assert "35 days" in cold(settings, tmp_path / "short", 20).not_run["cold_partitions"]

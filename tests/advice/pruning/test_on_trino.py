"""Filters and merges that are known to trouble Trino: run, recorded, advised on and proved."""

from contextlib import chdir
from datetime import date
from decimal import Decimal

import pytest

from lakebill import advice, meter, pricing
from lakebill.connections.trino import Trino
from lakebill.ledger import Selection

pytestmark = pytest.mark.stack

RULES = ("wrapped_filter", "blocked_filter", "no_partition_filter", "unbounded_merge")
# 70 days to 9 January 2027, with rows on each day's first and last microsecond.
SETUP = """
CREATE TABLE events WITH (partitioning = ARRAY['day(instant)']) AS
SELECT n AS id, n % 3 AS shop, with_timezone(wall, 'UTC') AS instant, wall, date(wall) AS day
FROM (
    SELECT n, CAST(format('%s %s', date_add('day', n / 4, DATE '2026-11-01'),
        ARRAY['00:00', '08:00', '16:00', '23:59:59.999999'][n % 4 + 1]) AS timestamp(6)) AS wall
    FROM UNNEST(sequence(0, 279)) AS t (n)
);

CREATE TABLE shops AS SELECT * FROM (VALUES 0, 1, 2) AS t (shop);

CREATE TABLE odd WITH (partitioning = ARRAY['truncate(id, 40)', 'truncate(day_text, 7)']) AS
SELECT id, CAST(day AS varchar) AS day_text FROM events UNION ALL SELECT 0, '2024-7-9';

CREATE VIEW tokyo AS SELECT id, at_timezone(instant, 'Asia/Tokyo') AS instant FROM events;

CREATE VIEW latest AS SELECT * FROM (
    SELECT *, row_number() OVER (PARTITION BY id ORDER BY wall DESC) AS n FROM events
) WHERE n = 1;

CREATE TABLE live WITH (partitioning = ARRAY['day']) AS
SELECT n AS id, current_date - n * INTERVAL '1' DAY AS day FROM UNNEST(sequence(1, 40)) AS t (n);

INSERT INTO live VALUES (100, current_date), (101, current_date - INTERVAL '2' DAY)
""" + "".join(f";INSERT INTO live VALUES ({n}, current_date)" for n in range(102, 108))
JOINED = "select id from events join shops using (shop) where"
ALONE = "select id from events where"
TILES = {
    "cast_alone": f"{ALONE} date(instant) = date '2026-12-01'",
    "cast_joined": f"{JOINED} date(instant) = date '2026-12-01'",
    "range_joined": f"{JOINED} instant >= timestamp '2027-01-07 00:00:00 UTC'",
    "zone_in_view": "select id from tokyo where instant >= timestamp '2027-01-07 00:00:00 UTC'",
    "date_of_view": "select id from tokyo where date(instant) = date '2026-12-01'",
    "monday": f"{ALONE} date_trunc('week', day) = date '2026-12-07'",
    "tuesday": f"{ALONE} date_trunc('week', day) = date '2026-12-08'",
    "quarter": f"{ALONE} date_trunc('quarter', instant) = date '2027-01-01'",
    "year": f"{ALONE} year(wall) = 2027",
    "between": f"{JOINED} date_trunc('day', instant at time zone 'UTC') between "
    "timestamp '2026-12-01 00:00:00 UTC' and timestamp '2026-12-02 00:00:00 UTC'",
    "new_year": f"{JOINED} year(instant at time zone 'UTC') <= 2026 "
    "and date(instant) > date '2026-12-30'",
    "text": "select id from odd where cast(day_text as date) >= date '2027-01-01'",
    "relative": f"{JOINED} date(instant at time zone 'Asia/Tokyo') = "
    "current_date - interval '30' day",
    "modulo": "select id from odd where id % 7 = 0",
    "unaligned": f"{ALONE} instant >= timestamp '2027-01-07 10:00:00 UTC'",
    "zoneless": f"{JOINED} date(wall at time zone 'Asia/Tokyo') = date '2026-12-01'",
    "random": f"{JOINED} date(instant) = date_add('day', random(2), date '2026-12-01')",
    "plain_cte": "with e as (select * from events) select id from e where day = date '2026-12-01'",
    "deduped": "select id from latest where day = date '2026-12-01'",
    "everything": "select shop, count(*) from events group by shop",
    "first_rows": "select * from events limit 1",
    # Adding 0 hides the key from Trino's run-time filter, as keys that are hashes would.
    "merge": "merge into live t using (values (100, current_date)) as s (id, day)\n"
    "on t.id + 0 = s.id\n"
    "when matched then update set day = s.day when not matched then insert values (s.id, s.day)",
}


class Advised:
    def __init__(self, settings, schema, folder):
        self.settings = settings.model_copy(
            update={"ledger": folder / "ledger", "dbt_manifests": []}
        )
        self.trino = Trino(settings, schema=schema)
        for statement in SETUP.split(";"):
            self.trino.run(statement)
        with meter.record(self.settings, "tiles") as run:
            for name, sql in TILES.items():
                (folder / f"{name}.sql").write_text(sql)
                Trino(settings, schema=schema, source="bi", tags=[run.tag, f"tile={name}"]).run(sql)
        # Large enough that no query is billed at the plan's minimum.
        month = pricing.Month(
            [pricing.Recurring("tiles", "tiles", Decimal(30))],
            date(2027, 1, 1),
            scale=Decimal(10**6),
        )
        with chdir(folder):
            found = advice.advise(self.settings, month, rules=RULES, masked=False)
            shapes = advice.Estate(self.settings, Selection()).shapes
        assert not found.not_run
        self.findings = {one.subject.removeprefix("tile "): one for one in found.findings}
        assert len(self.findings) == len(found.findings)
        self.scanned_bytes = {shape.name: shape.scanned_bytes for shape in shapes}

    def patched(self, tile):
        [sql] = self.findings[tile].patch.texts.values()
        return sql

    def proved(self, tile):
        """The number of rows of a fix that gives the same ones from a quarter of the bytes."""
        proof = self.findings[tile].draft.prove()
        assert proof.same, proof.reason
        assert proof.after.scanned_bytes < proof.before.scanned_bytes / 4
        return proof.after.rows

    def is_left_to_trino(self, tile):
        is_pruned = self.scanned_bytes[tile] < self.scanned_bytes["everything"] / 4
        return is_pruned and tile not in self.findings


@pytest.fixture(scope="module")
def advised(running_stack, schema, tmp_path_factory):
    return Advised(running_stack, schema, tmp_path_factory.mktemp("tiles"))


def test_a_cast_is_a_finding_under_a_join_and_not_alone(advised):
    assert advised.is_left_to_trino("cast_alone")
    assert advised.is_left_to_trino("range_joined")
    assert advised.proved("cast_joined") == 4


def test_a_views_zone_is_dropped_from_a_comparison_of_instants(advised):
    finding = advised.findings["zone_in_view"]
    assert "`instant >= " in finding.steps[0] and "tokyo pass on instant" in finding.steps[1]
    assert finding.patch is None
    assert advised.proved("zone_in_view") == 12


def test_a_views_zone_is_kept_inside_a_date(advised):
    assert "timestamp '2026-12-01 00:00:00 Asia/Tokyo'" in advised.findings["date_of_view"].steps[0]
    assert advised.proved("date_of_view") == 4


def test_a_week_or_a_quarter_becomes_its_days(advised):
    assert advised.proved("monday") == 7 * 4
    assert advised.proved("quarter") == 9 * 4


def test_a_week_that_starts_on_a_tuesday_still_matches_nothing(advised):
    assert advised.trino.run(advised.patched("tuesday")).rows == []


@pytest.mark.parametrize("tile", ["year", "unaligned", "plain_cte"])
def test_what_trino_prunes_by_itself_is_no_finding(advised, tile):
    assert advised.is_left_to_trino(tile)


def test_between_keeps_the_last_microsecond_of_its_last_day(advised):
    assert advised.proved("between") == 2 * 4


def test_up_to_a_year_ends_before_new_years_midnight(advised):
    assert "instant < timestamp '2027-01-01 00:00:00 UTC'" in advised.patched("new_year")
    assert advised.proved("new_year") == 4


def test_a_bound_is_a_literal_of_the_columns_own_type(advised):
    assert "day >= date '2026-12-07'" in advised.patched("monday")
    assert "instant >= timestamp '2026-12-01 00:00:00 UTC'" in advised.patched("cast_joined")


def test_a_relative_date_stays_relative(advised):
    sql = advised.patched("relative")
    assert sql.count("current_date - interval '30' day") == 2
    assert sorted(advised.trino.run(sql).rows) == sorted(advised.trino.run(TILES["relative"]).rows)


@pytest.mark.parametrize(
    ("tile", "reason"),
    [
        ("text", "same format"),
        ("modulo", "as a range"),
        ("random", "twice"),
        ("zoneless", "session"),
    ],
)
def test_a_filter_with_no_safe_range_is_flagged_and_given_none(advised, tile, reason):
    finding = advised.findings[tile]
    assert (finding.patch, finding.monthly_saving) == (None, None)
    assert reason in finding.steps[-1]


def test_a_zone_on_a_zoneless_column_gives_each_session_its_own_answer(advised, schema):
    sessions = (Trino(advised.settings, schema=schema, time_zone=z) for z in ("UTC", "Asia/Tokyo"))
    assert len({frozenset(trino.run(TILES["zoneless"]).rows) for trino in sessions}) == 2


def test_a_filter_behind_a_dedupe_gets_steps_and_a_proof(advised):
    assert advised.findings["deduped"].rule == "blocked_filter"
    assert advised.proved("deduped") == 4


def test_no_filter_is_a_finding_unless_a_limit_stops_the_scan(advised):
    assert advised.findings["everything"].rule == "no_partition_filter"
    is_stopped = advised.scanned_bytes["first_rows"] < advised.scanned_bytes["everything"] / 2
    assert is_stopped and "first_rows" not in advised.findings


def test_a_merge_with_no_bound_on_its_target_gets_one_from_its_lateness(advised):
    assert "on t.id + 0 = s.id and t.day >= current_date - interval '3' day\n" in advised.patched(
        "merge"
    )
    assert advised.proved("merge") == 1

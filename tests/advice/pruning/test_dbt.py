"""dbt-trino's own incremental strategies, before and after their patches."""

from contextlib import chdir
from datetime import date
from decimal import Decimal

import pytest

from lakebill import advice, meter, pricing
from lakebill.connections.trino import Trino
from lakebill.ledger import Selection

pytestmark = pytest.mark.stack

DAYS, ROWS_A_DAY = 50, 2_000
BY_DAY = """materialized="incremental", properties={"partitioning": "array['happened']"}"""
FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\nvars: {day: '2026-10-27'}\n",
    "models/merged.sql": f"""{{{{ config(
    {BY_DAY}, incremental_strategy="merge", unique_key="id"
) }}}}
select id, happened from {{{{ target.schema }}}}.deliveries
where arrived <= date '{{{{ var("day") }}}}'
{{% if is_incremental() %}} and arrived = date '{{{{ var("day") }}}}' {{% endif %}}
""",
    "models/pairs.sql": f"""{{{{ config(
    {BY_DAY}, incremental_strategy="delete+insert", unique_key=["a", "b"]
) }}}}
select a, b, happened, arrived from {{{{ target.schema }}}}.deliveries
where arrived <= date '{{{{ var("day") }}}}'
{{% if is_incremental() %}} and arrived = date '{{{{ var("day") }}}}' {{% endif %}}
""",
    "models/marked.sql": """{{ config(
    materialized="incremental", properties={"partitioning": "array['day(loaded_at)']"}
) }}
select id, cast(arrived as timestamp(6)) as loaded_at from {{ target.schema }}.deliveries
where arrived <= date '{{ var("day") }}'
{% if is_incremental() %} and arrived > (select max(loaded_at) from {{ this }}) {% endif %}
""",
}
# Keys are hashes, as real ones are, so that no file can be skipped by its range of them.
DELIVERIES = f"""
CREATE TABLE deliveries WITH (partitioning = ARRAY['arrived']) AS
SELECT id, id AS a, id AS b, happened, happened + if(n % 20 = 0, 2, 0) * INTERVAL '1' DAY AS arrived
FROM (
    SELECT n, to_hex(md5(to_utf8(format('%s %s', age, n)))) AS id,
        DATE '2026-10-29' - age * INTERVAL '1' DAY AS happened
    FROM UNNEST(sequence(0, {DAYS - 1})) AS days (age), UNNEST(sequence(1, {ROWS_A_DAY})) AS t (n)
)
UNION ALL VALUES
    ('p11', '1', '1', DATE '2026-10-28', DATE '2026-10-28'),
    ('p12', '1', '2', DATE '2026-10-28', DATE '2026-10-28'),
    ('p21', '2', '1', DATE '2026-10-28', DATE '2026-10-28'),
    ('p22', '2', '2', DATE '2026-10-28', DATE '2026-10-28'),
    ('p12', '1', '2', DATE '2026-10-28', DATE '2026-10-29'),
    ('p21', '2', '1', DATE '2026-10-28', DATE '2026-10-29')
"""
OLD_ROW_RESENT = """
INSERT INTO deliveries
SELECT id, a, b, happened, DATE '2026-10-29' FROM deliveries
WHERE happened = DATE '2026-10-02' ORDER BY id LIMIT 1
"""


class Shop:
    """Built to the 27th, advised on after the 28th, and patched for the 29th."""

    def __init__(self, settings, schema, folder):
        from lakebill.lab.dbt_project import DbtProject

        self.settings = settings.model_copy(
            update={"ledger": folder / "ledger", "dbt_manifests": None}
        )
        self.folder, self.trino = folder, Trino(settings, schema=schema)
        for name, text in FILES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        self.trino.run(DELIVERIES)
        project = DbtProject(self.settings, folder, schema)
        project.run("run")
        self.before = self._day(project, "2026-10-28")

        daily = pricing.Recurring("daily", "2026-10-28", Decimal(30))
        month = pricing.Month([daily], date(2026, 11, 1), scale=Decimal(10**6))
        rules = ("unbounded_merge", "no_partition_filter", "wrapped_filter", "full_rebuild")
        with chdir(folder):
            found = advice.advise(self.settings, month, rules=rules).findings
        self.findings = {(one.rule, one.subject): one for one in found}
        advice.fixes(found).patch.apply()
        self.trino.run(OLD_ROW_RESENT)
        self.after = self._day(project, "2026-10-29")

    def _day(self, project, day):
        with meter.record(self.settings, day) as run:
            project.run("run", tag=run.tag, variables={"day": day})
        with chdir(self.folder):
            shapes = advice.Estate(self.settings, Selection(run=day)).shapes
        return {(shape.name, shape.statement_type): shape for shape in shapes}


@pytest.fixture(scope="module")
def shop(running_stack, schema, tmp_path_factory):
    return Shop(running_stack, schema, tmp_path_factory.mktemp("shop"))


def target_bytes(shape):
    return shape.reads[shape.output_table].scanned_bytes


def test_each_strategy_that_matches_on_keys_alone_is_found(shop):
    assert set(shop.findings) == {
        ("unbounded_merge", "model merged"),
        ("unbounded_merge", "model pairs"),
        ("no_partition_filter", "model marked"),
    }


@pytest.mark.parametrize("statement", [("merged", "merge"), ("pairs", "delete")])
def test_a_literal_bound_on_the_target_cuts_its_bytes(shop, statement):
    assert target_bytes(shop.after[statement]) < target_bytes(shop.before[statement]) / 4


def test_the_window_is_the_observed_lateness_and_the_time_between_runs(shop):
    bound = """happened >= date '" ~ var('day') ~ "' - interval '3' day"""
    assert bound in (shop.folder / "models/merged.sql").read_text()


def test_a_key_from_before_the_window_becomes_a_duplicate_as_the_advice_says(shop):
    assert "duplicate" in shop.findings["unbounded_merge", "model merged"].gives_up
    doubled = shop.trino.run("SELECT min(happened) FROM merged GROUP BY id HAVING count(*) > 1")
    assert doubled.rows == [(date(2026, 10, 2),)]


def test_replacing_two_composite_keys_leaves_those_that_share_their_parts(shop):
    rows = shop.trino.run("SELECT a || b, day(arrived) FROM pairs WHERE length(a) = 1").rows
    assert sorted(rows) == [("11", 28), ("12", 29), ("21", 29), ("22", 28)]


def test_a_watermark_that_scans_its_table_is_charged_to_the_model(shop):
    finding = shop.findings["no_partition_filter", "model marked"]
    assert "newest loaded_at" in finding.summary
    assert finding.monthly_saving > 0


def test_the_scans_of_a_temporary_table_are_charged_to_its_model(shop):
    insert = shop.before["pairs", "insert"]
    assert "pairs__dbt_tmp" in insert.sql
    assert (insert.subject, insert.scanned_bytes > 0) == ("model pairs", True)

import pytest

from lakebill.prove.scratch import Scratch
from lakebill.sqltext.statement import parse_statement

SCRATCH = Scratch("lake", "spare", "p_")
OWN = "lake.spare.p_t"


@pytest.mark.parametrize(
    "sql",
    [
        '/* dbt */ create or replace table "LAKE"."spare"."p_t" as (select 1)',
        f"CREATE TABLE IF NOT EXISTS {OWN} WITH (format = 'ORC') AS SELECT 1 WHERE location = 'x'",
        f"CREATE TABLE {OWN} (location varchar)",
        f"MERGE INTO {OWN} AS d USING lake.prod.t ON true WHEN MATCHED THEN DELETE",
        f"DELETE FROM {OWN} WHERE location = 'Leeds'",
        f"DROP VIEW IF EXISTS {OWN}__dbt_tmp",
        f"ALTER TABLE {OWN}__dbt_tmp RENAME TO {OWN}",
        f"ALTER TABLE {OWN} EXECUTE optimize",
    ],
)
def test_a_change_to_its_own_tables_is_admitted(sql):
    assert SCRATCH.admits(parse_statement(sql))


@pytest.mark.parametrize(
    "sql",
    [
        f"INSERT INTO lake.prod.t SELECT * FROM {OWN}",
        "DROP TABLE lake.spare.someone_elses",
        "DROP TABLE other.spare.p_t",
        "DROP TABLE spare.p_t",
        'DROP TABLE "lake.spare.p_t"',
        "DROP SCHEMA lake.spare CASCADE",
        f"ALTER TABLE {OWN} RENAME TO lake.prod.t",
        f"ALTER TABLE {OWN} EXECUTE add_files(location => 's3://prod/t', format => 'PARQUET')",
        f"ALTER TABLE {OWN} SET PROPERTIES data_location = 's3://prod/t'",
        f"CREATE TABLE {OWN} WITH (\"Location\" = 's3://prod/t') AS SELECT 1",
        f"CREATE TABLE {OWN} (LIKE lake.prod.t INCLUDING PROPERTIES)",
        f"GRANT SELECT ON {OWN} TO everyone",
        "CALL lake.system.unregister_table('prod', 't')",
        f"EXECUTE IMMEDIATE 'DROP TABLE {OWN}'",
        "COMMIT",
    ],
)
def test_anything_else_is_not(sql):
    assert not SCRATCH.admits(parse_statement(sql))

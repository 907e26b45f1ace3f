import pytest

from lakebill import prove
from lakebill.errors import LakebillError
from lakebill.prove.query import Query
from lakebill.prove.result import UnprovableError
from lakebill.settings import load_settings


@pytest.mark.parametrize(
    ("sql", "tables"),
    [
        ("WITH a AS (SELECT * FROM a), b AS (SELECT * FROM A, c) SELECT * FROM B, s.b", "a c s.b"),
        ("WITH a AS (SELECT * FROM b), b AS (SELECT 1) SELECT * FROM a", "b"),
        ("WITH RECURSIVE a (n) AS (SELECT 1 UNION ALL SELECT n FROM a) SELECT * FROM a", ""),
        ("SELECT * FROM (WITH a AS (SELECT 1) SELECT * FROM a) x, a", "a"),
        ("SELECT * FROM a FOR VERSION AS OF 1, UNNEST(x), TABLE(sequence(1, 2))", ""),
        ("SELECT (SELECT 1 FROM a) FROM b WHERE x IN (SELECT x FROM c)", "a b c"),
    ],
)
def test_tables_are_told_from_ctes(sql, tables):
    found = (".".join(part.name for part in table.parts) for table in Query(sql).tables())

    assert sorted(found) == tables.split()


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT * FROM t WHERE random() < 0.5", "rand is volatile"),
        ("SELECT uuid()", "uuid is volatile"),
        ("SELECT shuffle(a) FROM t", "shuffle is volatile"),
        ("SELECT * FROM t TABLESAMPLE BERNOULLI (1)", "tablesample bernoulli is volatile"),
        ("SELECT now() AS loaded_at", "current_timestamp is volatile"),
        ("SELECT * FROM t LIMIT 5", "LIMIT with no ORDER BY"),
        ("SELECT * FROM (SELECT * FROM t ORDER BY a) LIMIT 5", "LIMIT with no ORDER BY"),
        ("SELECT * FROM (SELECT * FROM t LIMIT 5) ORDER BY a", "LIMIT with no ORDER BY"),
        ("SELECT a FROM t UNION ALL SELECT a FROM u LIMIT 5", "LIMIT with no ORDER BY"),
        ("SELECT * FROM t FETCH FIRST 5 ROWS ONLY", "FETCH with no ORDER BY"),
        ("SELECT * FROM t OFFSET 5", "OFFSET with no ORDER BY"),
    ],
)
def test_what_may_answer_differently_twice_cannot_be_proved(sql, reason):
    with pytest.raises(UnprovableError, match=reason):
        Query(sql).require_repeatable()


@pytest.mark.parametrize(
    ("sql", "clock_types"),
    [
        ("SELECT * FROM t ORDER BY a LIMIT 5", []),
        ("SELECT a FROM t UNION ALL SELECT a FROM u ORDER BY a LIMIT 5", []),
        ("SELECT 1 WHERE EXISTS (SELECT 1 FROM t LIMIT 1) LIMIT ALL", []),
        ("SELECT 'now()', \"current_date\", now, rand FROM t", []),
        ("SELECT current_date WHERE a > localtimestamp(6)", ["date", "timestamp(6)"]),
        ("SELECT 1 FROM t JOIN u ON a > NOW ( )", ["timestamp(3) with time zone"]),
    ],
)
def test_the_rest_can_once_its_clock_is_stopped(sql, clock_types):
    query = Query(sql)
    query.require_repeatable()

    assert [kind for _, _, kind in query.clock_readings()] == clock_types


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("DELETE FROM t", "AFTER opens with DELETE"),
        ("/* a query */ CREATE TABLE t AS SELECT 1", "AFTER opens with CREATE"),
        ("EXPLAIN ANALYZE INSERT INTO t VALUES 1", "AFTER opens with EXPLAIN"),
        ("CALL system.rollback_to_snapshot('s', 't', 1)", "AFTER opens with CALL"),
        ("SELECT 1; DROP TABLE t", "AFTER: There is more than one statement"),
        ("SELECT * FROM TABLE(pg.system.query(query => 'DELETE FROM t'))", "pg.system.query"),
    ],
)
def test_what_could_write_is_refused_before_trino_is_asked(sql, message, tmp_path):
    with pytest.raises(LakebillError, match=message):
        prove.prove(load_settings(state_dir=tmp_path), "SELECT 1", sql)

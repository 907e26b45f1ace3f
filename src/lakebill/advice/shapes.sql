-- One row for each shape, with its example: the last run that did the whole work.
WITH totals AS (
    SELECT
        shape,
        count(*) AS queries,
        fsum(per_month) AS runs_per_month,
        arg_max(rowid, (
            state IS NOT DISTINCT FROM 'finished', cache_hit IS NOT TRUE, scanned_bytes NOTNULL,
            created_at, query_id
        )) AS example
    FROM work
    GROUP BY shape
),

examples AS MATERIALIZED (
    SELECT work.*, queries, runs_per_month FROM totals JOIN work ON work.rowid = example
),

reads AS (
    SELECT source, query_id, list(
        (final_name(table_name), scanned_bytes, scanned_rows, column_names) ORDER BY table_name
    ) AS reads
    FROM scans SEMI JOIN examples USING (source, query_id)
    GROUP BY ALL
),

texts AS (SELECT source, query_id, query_text FROM queries SEMI JOIN examples USING (source, query_id))

SELECT
    shape AS id, shape_id, source, statement_type, default_schema, output_table,
    kind, name, spender_id, model_id, environment, tool, team, owner, user_name,
    queries, runs_per_month,
    query_id, created_at AS ran_at, state, query_text AS sql, scanned_bytes, cpu_seconds, reads
FROM examples
LEFT JOIN texts USING (source, query_id)
LEFT JOIN reads USING (source, query_id)

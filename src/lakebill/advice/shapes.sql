-- One row for each shape, with its example: the last run that did the whole work.
WITH totals AS (
    SELECT
        shape,
        count(*) AS queries,
        fsum(per_month) AS runs_per_month,
        max(created_at) AS last_at,
        epoch(last_at - min(created_at)) / (queries - 1) AS gap_seconds,
        -- It had a rhythm, and has been silent for a week and for three of its usual gaps.
        queries >= 3 AND epoch($until::TIMESTAMP - last_at) > greatest(7 * 86400, 3 * gap_seconds)
            AS has_stopped,
        arg_max(rowid, (
            state IS NOT DISTINCT FROM 'finished', cache_hit IS NOT TRUE, scanned_bytes NOTNULL,
            created_at, query_id
        )) AS example
    FROM work
    GROUP BY shape
),

examples AS MATERIALIZED (
    SELECT work.*, queries, runs_per_month, has_stopped IS TRUE AS has_stopped
    FROM totals JOIN work ON work.rowid = example
),

-- A delete+insert reads both its table and that table's temporary one, which go by one name.
tables AS (
    SELECT
        source, query_id, final_name(table_name) AS name,
        sum(scanned_bytes)::BIGINT AS scanned_bytes, sum(scanned_rows)::BIGINT AS scanned_rows,
        arg_min(column_names, table_name) AS column_names
    FROM scans SEMI JOIN examples USING (source, query_id)
    GROUP BY ALL
),

reads AS (
    SELECT source, query_id, list(
        (name, scanned_bytes, scanned_rows, column_names) ORDER BY name
    ) AS reads
    FROM tables
    GROUP BY ALL
),

texts AS (SELECT source, query_id, query_text FROM queries SEMI JOIN examples USING (source, query_id))

SELECT
    shape AS id, shape_id, source, statement_type, default_schema, output_table,
    kind, name, spender_id, model_id, environment, tool, team, owner, user_name,
    queries, runs_per_month, has_stopped,
    query_id, created_at AS ran_at, state, query_text AS sql, scanned_bytes, cpu_seconds, reads
FROM examples
LEFT JOIN texts USING (source, query_id)
LEFT JOIN reads USING (source, query_id)

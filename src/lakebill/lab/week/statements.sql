-- What each query of a run wrote, and read from each table. A table is known by its own name.
WITH by_table AS (
    SELECT query_id, table_name.split('.')[-1] AS name, sum(scanned_bytes) AS scanned_bytes
    FROM scans
    SEMI JOIN queries USING (query_id)
    GROUP BY ALL
),

by_query AS (
    SELECT query_id, map(list(name), list(scanned_bytes)) AS reads
    FROM by_table
    GROUP BY query_id
)

SELECT
    query_id,
    output_table.split('.')[-1].replace('__dbt_tmp', '') AS written,
    statement_type,
    scanned_bytes,
    coalesce(reads, MAP {}) AS reads
FROM queries
LEFT JOIN by_query USING (query_id)
ORDER BY created_at

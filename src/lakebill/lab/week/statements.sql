-- What each query of a run wrote, and read from each table. A table is known by its own name.
SELECT
    query_id,
    output_table.split('.')[-1].replace('__dbt_tmp', '') AS written,
    statement_type,
    scanned_bytes,
    (
        SELECT coalesce(map(list(table_name.split('.')[-1]), list(coalesce(scanned_bytes, 0))), MAP {})
        FROM scans
        WHERE scans.query_id = queries.query_id
    ) AS reads
FROM queries
ORDER BY created_at

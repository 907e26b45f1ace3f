-- The columns ever scanned of each table, named without its catalog. Neither its own builds and
-- upkeep count, nor lakebill's proofs.
WITH read AS (
    SELECT DISTINCT lower(table_name) AS table_name, lower(output_table) AS output_table, column_names
    FROM scans JOIN queries USING (source, query_id)
    WHERE client IS DISTINCT FROM 'lakebill'
        AND coalesce(statement_type, 'select') NOT IN ('ddl', 'other')
)

SELECT regexp_replace(table_name, '^[^.]*\.', ''), list_distinct(flatten(list(column_names)))
FROM read
WHERE table_name <> split_part(coalesce(output_table, ''), '__dbt_tmp', 1) AND column_names NOTNULL
GROUP BY ALL

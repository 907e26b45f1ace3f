-- One row for each shape that read bytes of $table, through any catalog, with the runs of it that
-- are likeliest to have gone furthest back. The pattern only picks a text: Trino interprets it.
WITH runs AS (
    SELECT
        shape, table_name, scans.scanned_bytes, scans.scanned_rows, per_month,
        {text: query_text, ran_at: scans.created_at} AS run,
        list_min(regexp_extract_all(query_text, '\d{4}-\d\d-\d\d')) AS earliest_date
    FROM work_scans AS scans
    JOIN (SELECT source, query_id, per_month FROM work) USING (source, query_id)
    JOIN (SELECT source, query_id, query_text FROM queries) USING (source, query_id)
    WHERE from_second_part(table_name) = $table AND scans.scanned_bytes IS DISTINCT FROM 0
)

SELECT
    shape,
    table_name,
    coalesce(fsum(scanned_bytes * per_month), 'infinity') AS monthly_bytes,
    max(scanned_rows) AS most_rows,
    list_distinct([
        arg_min(run, run.ran_at), arg_min(run, earliest_date), arg_max(run, scanned_rows)
    ]) AS runs
FROM runs
GROUP BY ALL
ORDER BY monthly_bytes DESC, shape

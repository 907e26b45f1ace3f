-- From one format's documents to checked rows, with credentials removed.
-- No WHERE here: after a filter DuckDB gathers 2,048 rows, however large they are.
INSERT INTO staged BY NAME
WITH records AS NOT MATERIALIZED (
    SELECT file, line, "column", $record AS r, encode(document) AS document FROM documents
),

-- The empty table supplies the columns that this format lacks.
mapped AS (FROM (FROM staged LIMIT 0) UNION ALL BY NAME FROM ($mapping)),

checked AS (
    SELECT * REPLACE (
        CASE
            WHEN coalesce(query_id, '') = '' THEN 'the record has no query id'
            WHEN state IS NULL THEN 'the query''s state is missing or unknown'
            WHEN state = 'unfinished' THEN NULL
            WHEN created_at IS NULL OR created_at NOT BETWEEN '2000-01-01' AND '2100-01-01'
                THEN 'the time of creation is missing, or is not a time in this century'
            -- Its script reports the same bytes, and may or may not be in the export.
            WHEN contains(query_id, 'script_job_') AND script_id IS NULL AND statement_type IS NULL
                AND greatest(scanned_bytes, vendor_billed_bytes) > 0
                THEN 'a script''s statement could count twice. Export again with parent_job_id'
            WHEN scanned_bytes < 0 THEN 'the bytes scanned are not a number of bytes'
            WHEN vendor_billed_bytes < 0 THEN 'the bytes billed are not a number of bytes'
            WHEN cpu_seconds NOT BETWEEN 0 AND 1e12 THEN 'the CPU or slot time is not a duration'
            WHEN wall_seconds NOT BETWEEN 0 AND 1e9 OR queued_seconds NOT BETWEEN 0 AND 1e9
                THEN 'the elapsed or queued time is not a duration'
            WHEN least(
                scanned_rows, written_bytes, output_bytes, output_rows, spilled_bytes,
                peak_memory_bytes
            ) < 0 THEN 'a size or a count of rows is negative or unreadable'
        END AS problem
    )
    FROM mapped
)

SELECT * REPLACE (
    '$source' AS source,
    [tag[len('$run_tag=') + 1:] FOR tag IN tags IF starts_with(tag, '$run_tag=')][1] AS run_id,
    without_secrets(query_text) AS query_text,
    without_secrets(client) AS client,
    without_secrets(client_info) AS client_info,
    -- A lambda compiles its patterns anew for every batch, so enter it only when needed.
    CASE
        WHEN may_hold_secrets(tags::VARCHAR) THEN [without_secrets(tag) FOR tag IN tags] ELSE tags
    END AS tags,
    len(scans) AS scan_count,
    CASE
        WHEN len(scans) = 1 THEN (scans[1].table_name IS NOT NULL)::INTEGER  -- usual, and quicker
        ELSE list_unique([s.table_name FOR s IN scans])
    END AS table_count,
    -- Trino does not measure the files that these statements write, and reports zero.
    nullif(written_bytes, if(statement_type IN ('merge', 'update', 'delete'), 0, NULL))
        AS written_bytes,
    CASE WHEN problem IS NOT NULL THEN document END AS document
)
FROM checked

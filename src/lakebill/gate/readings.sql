-- One row for each model, test, hook, tile and job of a run. Loading a seed is not measured.
WITH named AS (
    -- A tile goes by its file's name, whatever the comments in it say.
    SELECT * REPLACE (
        if(file ISNULL, kind, 'tile') AS kind,
        coalesce(file, map($node_ids::TEXT[], $names::TEXT[])[spender_id], name) AS name
    )
    FROM (
        SELECT *, url_decode([tag[6:] FOR tag IN tags IF tag ^@ 'tile='][1]) AS file FROM attributed
    )
),

own AS (
    FROM named
    WHERE kind IN ('model', 'snapshot', 'test', 'hook', 'tile', 'job') AND status <> 'lakebill'
),

-- dbt's questions to the catalog are not reads of data.
scanned AS (
    SELECT kind, name, query_id, final_name(table_name) AS table_name, column_names
    FROM own JOIN scans USING (source, query_id)
    WHERE table_name NOT LIKE 'system.%' AND table_name NOT LIKE '%.information_schema.%'
),

tables AS (
    SELECT kind, name, map(list(table_name), list(columns)) AS reads
    FROM (
        SELECT
            kind, name, table_name,
            list_sort(list_distinct(flatten(list(coalesce(column_names, []))))) AS columns
        FROM scanned GROUP BY ALL
    )
    GROUP BY ALL
),

traced AS (
    SELECT kind, name, sum(requests) AS requests
    FROM own JOIN requests USING (query_id) WHERE meter = 'trace' GROUP BY ALL
),

spent AS (
    SELECT
        kind,
        name,
        any_value(team) AS team,
        list(DISTINCT query_text) FILTER (query_text NOTNULL) AS statements,
        if(count(scanned_bytes) = count(*), sum(scanned_bytes), NULL) AS scanned_bytes,
        sum(logical_bytes) AS logical_bytes,
        count(*) FILTER (
            logical_bytes ISNULL AND query_id IN (SELECT query_id FROM scanned)
        ) AS unmodelled_statements
    FROM own
    GROUP BY kind, name
)

SELECT
    kind || ' ' || name AS name,
    scanned_bytes,
    coalesce(logical_bytes, if(unmodelled_statements = 0, 0, NULL)) AS logical_bytes,
    coalesce(requests, 0) AS requests,
    unmodelled_statements,
    team,
    coalesce(statements, []) AS statements,
    coalesce(reads, map {}) AS reads
FROM spent LEFT JOIN tables USING (kind, name) LEFT JOIN traced USING (kind, name);

-- `spend` has a row for each query, and `reads` one for each query and table.
CREATE OR REPLACE TEMP TABLE traced AS
SELECT
    query_id,
    final_name(table_name) AS table_name,
    sum(if(operation = 'GET', requests, 0))::BIGINT AS get_requests,
    sum(if(operation = 'PUT', requests, 0))::BIGINT AS put_requests,
    sum(if(operation = 'LIST', requests, 0))::BIGINT AS list_requests,
    sum(if(operation = 'DELETE', requests, 0))::BIGINT AS delete_requests
FROM batch_requests
WHERE meter = 'trace' AND query_id IS NOT NULL
GROUP BY ALL;

CREATE OR REPLACE TEMP TABLE spend AS
SELECT
    created_at::DATE AS day,
    created_at, source, query_id, run_id, state, user_name, shape_id,
    status, how, tool, kind, environment, spender_id, name,
    model_id, model, test_id, test, tile_id, tile, dashboard_id, dashboard, job,
    team, owner, data_product,
    list_concat(tags, dbt_tags) AS tags,
    1 AS queries,
    coalesce(counts_as_run, true)::INTEGER AS runs,
    (state IS NOT DISTINCT FROM 'failed')::INTEGER AS failed_queries,
    (scanned_bytes IS NULL)::INTEGER AS unmeasured_queries,
    scanned_bytes,
    priced_bytes AS billed_bytes,
    (cpu_seconds * 1e6)::BIGINT AS cpu_microseconds,
    units,
    (units IS NULL)::INTEGER AS unpriced_queries,
    (requests.query_id IS NULL)::INTEGER AS untraced_queries,
    coalesce(list_contains(tags, 'simulated=true'), false)::INTEGER AS simulated_queries,
    if(kind = 'test', units, 0) AS test_units,
    requests.* EXCLUDE (query_id)
FROM (SELECT *, {billed_bytes} AS priced_bytes, {units} AS units FROM attributed)
LEFT JOIN (
    SELECT query_id, sum(COLUMNS('_requests$'))::BIGINT FROM traced GROUP BY query_id
) AS requests USING (query_id)
ORDER BY day, spender_id, shape_id;

-- Rounding running totals, and not the parts, leaves no remainder.
CREATE OR REPLACE TEMP MACRO part(whole, before, upto) AS
    (whole * upto)::BIGINT - (whole * before)::BIGINT;

CREATE OR REPLACE TEMP TABLE reads AS
WITH tables AS (
    SELECT
        hash(source, query_id) AS query_hash,
        final_name(table_name) AS table_name,
        sum(scanned_bytes)::DOUBLE AS bytes
    FROM batch_scans
    GROUP BY ALL
),

scanned AS (
    SELECT *
    FROM tables JOIN (
        SELECT query_hash, if(count(bytes) = count(*), sum(bytes), 0) AS all_bytes
        FROM tables GROUP BY ALL
    ) USING (query_hash)
),

-- A query's cost follows its bytes. Where the engine does not say which table they came from, the
-- tables stay together under one name.
shares AS (
    SELECT
        query_hash,
        table_name,
        (sum(bytes) OVER running - bytes) / all_bytes AS before,
        sum(bytes) OVER running / all_bytes AS upto
    FROM scanned
    WHERE all_bytes > 0
    WINDOW running AS (PARTITION BY query_hash ORDER BY table_name ROWS UNBOUNDED PRECEDING)
    UNION ALL
    SELECT query_hash, array_to_string(list_sort(list(table_name)), ' + '), 0, 1
    FROM scanned
    WHERE all_bytes = 0
    GROUP BY query_hash
)

SELECT
    day, created_at, query_id, run_id, status, spender_id, table_name,
    queries, runs, failed_queries, unmeasured_queries, unpriced_queries, untraced_queries,
    simulated_queries,
    part(
        COLUMNS(['scanned_bytes', 'billed_bytes', 'cpu_microseconds', 'units', 'test_units']),
        coalesce(before, 0),
        coalesce(upto, 1)
    )
FROM spend LEFT JOIN shares ON query_hash = hash(source, query_id)
UNION ALL BY NAME
-- Requests name their own table, which may be one that the query wrote.
SELECT day, created_at, run_id, status, spender_id, traced.*, 0 AS queries
FROM spend JOIN traced USING (query_id)
ORDER BY day, spender_id;

-- A row of the MySQL event listener's table, trino_queries.
SELECT
    line, "column", file, document,
    r.query_id,
    -- The table keeps no time, but a query's id begins with one.
    coalesce(moment(r.create_time), try_strptime(r.query_id[:15], '%Y%m%d_%H%M%S')) AS created_at,
    trino_state(r.query_state, r.error_code) AS state,
    r.error_code,
    trino_statement(r.query_type, r.update_type) AS statement_type,
    trino_text(r.query, r.prepared_query) AS query_text,
    r.user AS user_name,
    r.source AS client,
    r.client_info,
    try(json_transform(r.client_tags_json, '["VARCHAR"]')) AS tags,
    r.resource_group_id AS pool,
    r.server_version AS engine_version,
    r.catalog || '.' || r.schema AS default_schema,
    trino_table(output) AS output_table,
    whole(r.physical_input_bytes) AS scanned_bytes,
    whole(r.physical_input_rows) AS scanned_rows,
    trino_stored_bytes(whole(r.written_bytes), operators) AS written_bytes,
    whole(r.output_bytes) AS output_bytes,
    whole(r.output_rows) AS output_rows,
    whole(r.peak_memory_bytes) AS peak_memory_bytes,
    whole(r.cpu_time_millis) / 1000 AS cpu_seconds,
    whole(r.wall_time_millis) / 1000 AS wall_seconds,
    whole(r.queued_time_millis) / 1000 AS queued_seconds,
    trino_joined_rows(operators) AS joined_rows,
    trino_scans(inputs) AS scans
FROM (
    SELECT
        *,
        try(json_transform(r.operator_summaries_json, '["VARCHAR"]')) AS operators,
        try(json_transform(
            r.output_json, '{"catalogName": "VARCHAR", "schema": "VARCHAR", "table": "VARCHAR"}'
        )) AS output,
        try(json_transform(r.inputs_json, '[{
            "catalogName": "VARCHAR", "schema": "VARCHAR", "table": "VARCHAR",
            "columns": ["VARCHAR"], "physicalInputBytes": "BIGINT", "physicalInputRows": "BIGINT"
        }]')) AS inputs
    FROM records
)

-- One row for each query of the workload. Its figures are as measured: a month has it `per_month`
-- times, with its bytes and CPU scaled. `shape` is one statement of one spender.
CREATE OR REPLACE TEMP TABLE work AS
SELECT
    hash(source, shape_id, spender_id, environment, default_schema, statement_type) AS shape,
    attributed.* EXCLUDE (query_text, script_id, client_info, tags, dbt_tags, engine_version, how)
        REPLACE (final_name(output_table) AS output_table),
    {weights},
    ({share})::DOUBLE AS share
FROM attributed {recurring}
WHERE status <> 'lakebill';

CREATE OR REPLACE TEMP VIEW work_scans AS
SELECT
    work.shape, source, query_id, work.created_at, final_name(scans.table_name) AS table_name,
    scans.column_names, scans.scanned_bytes, scans.scanned_rows
FROM work JOIN scans USING (source, query_id);

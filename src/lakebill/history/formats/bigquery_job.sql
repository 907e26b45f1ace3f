-- A job resource of the REST API, from jobs.get or jobs.list.
WITH jobs AS (
    SELECT
        *,
        r.statistics AS stats,
        r.configuration.query AS config,
        moment(r.statistics.creationTime) AS created_at,
        coalesce(r.status.errorResult.reason, r.errorResult.reason) AS error_code,
        coalesce(r.configuration.query.destinationTable, r.configuration.load.destinationTable)
            AS output,
        list_max([
            stage_times(s.computeMsAvg, s.computeMsMax) FOR s IN r.statistics.query.queryPlan
        ]) AS stage,
        -- A list leaves the configuration out unless it is asked for.
        coalesce(r.configuration.jobType, CASE
            WHEN r.statistics.load IS NOT NULL THEN 'load'
            WHEN r.statistics.copy IS NOT NULL THEN 'copy'
            WHEN r.statistics.extract IS NOT NULL THEN 'extract'
        END) AS job_type
    FROM records
)

SELECT
    line, "column", file, document, created_at, error_code,
    bigquery_id(r.jobReference.projectId, r.jobReference.jobId) AS query_id,
    bigquery_id(r.jobReference.projectId, stats.parentJobId) AS script_id,
    CASE
        WHEN r.configuration.dryRun THEN 'unfinished'
        ELSE bigquery_state(coalesce(r.status.state, r.state), error_code)
    END AS state,
    bigquery_statement(job_type, stats.query.statementType) AS statement_type,
    config.query AS query_text,
    coalesce(r.user_email, r.principal_subject) AS user_name,
    [concat(label.key, '=', label.value) FOR label IN map_entries(r.configuration.labels)] AS tags,
    stats.reservation_id AS pool,
    stats.edition AS engine_version,
    config.defaultDataset.projectId || '.' || config.defaultDataset.datasetId AS default_schema,
    bigquery_table(output.projectId, output.datasetId, output.tableId) AS output_table,
    stats.query.cacheHit AS cache_hit,
    whole(coalesce(stats.query.totalBytesProcessed, stats.totalBytesProcessed)) AS scanned_bytes,
    bigquery_billed(whole(stats.query.totalBytesBilled), state, statement_type, cache_hit)
        AS vendor_billed_bytes,
    whole(coalesce(stats.totalSlotMs, stats.query.totalSlotMs)) / 1000 AS cpu_seconds,
    seconds_between(created_at, moment(stats.endTime)) AS wall_seconds,
    seconds_between(created_at, moment(stats.startTime)) AS queued_seconds,
    list_sum([s.shuffleOutputBytesSpilled FOR s IN stats.query.queryPlan])::BIGINT AS spilled_bytes,
    stage.typical AS typical_task_seconds,
    stage.slowest AS slowest_task_seconds,
    [
        scan(concat_ws('.', i.projectId, i.datasetId, i.tableId), NULL, NULL, NULL)
        FOR i IN stats.query.referencedTables
    ] AS scans
FROM jobs

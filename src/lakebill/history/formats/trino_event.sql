-- An event listener's QueryCompletedEvent. A QueryCreatedEvent reads as unfinished.
SELECT
    line, "column", file, document,
    r.metadata.queryId AS query_id,
    moment(r.createTime) AS created_at,
    trino_state(r.metadata.queryState, r.failureInfo.errorCode.name) AS state,
    r.failureInfo.errorCode.name AS error_code,
    trino_statement(r.context.queryType, r.metadata.updateType) AS statement_type,
    trino_text(r.metadata.query, r.metadata.preparedQuery) AS query_text,
    r.context.user AS user_name,
    r.context.source AS client,
    r.context.clientInfo AS client_info,
    r.context.clientTags AS tags,
    dotted(r.context.resourceGroupId) AS pool,
    r.context.serverVersion AS engine_version,
    r.context.catalog || '.' || r.context.schema AS default_schema,
    trino_table(r.ioMetadata.output) AS output_table,
    whole(r.statistics.physicalInputBytes) AS scanned_bytes,
    r.statistics.physicalInputRows AS scanned_rows,
    trino_stored_bytes(r.statistics.writtenBytes, r.statistics.operatorSummaries) AS written_bytes,
    r.statistics.outputBytes AS output_bytes,
    r.statistics.outputRows AS output_rows,
    r.statistics.spilledBytes AS spilled_bytes,
    r.statistics.peakUserMemoryBytes AS peak_memory_bytes,
    event_seconds(r.statistics.cpuTime) AS cpu_seconds,
    event_seconds(r.statistics.wallTime) AS wall_seconds,
    event_seconds(r.statistics.queuedTime) AS queued_seconds,
    trino_joined_rows(r.statistics.operatorSummaries) AS joined_rows,
    stage.typical AS typical_task_seconds,
    stage.slowest AS slowest_task_seconds,
    trino_scans(r.ioMetadata.inputs) AS scans
FROM (
    SELECT *, list_max([
        stage_times(s.p50, s.max) FOR s IN r.statistics.cpuTimeDistribution IF s.tasks > 1
    ]) AS stage
    FROM records
)

-- The coordinator's /v1/query/{id}, or an entry of its /v1/query list.
WITH queries AS (
    SELECT
        *,
        r.queryStats AS stats,
        r.inputs AS inputs,
        trino_bytes(r.queryStats.physicalInputDataSize) AS scanned_bytes,
        [
            {
                stage: o.stageId,
                node: coalesce(o.sourceId, o.planNodeId),
                bytes: trino_bytes(o.physicalInputDataSize),
                "rows": o.physicalInputPositions
            }
            FOR o IN r.queryStats.operatorSummaries
            IF o.physicalInputDataSize <> '0B' OR o.physicalInputPositions > 0
        ] AS readers
    FROM records
),

-- Inputs carry no bytes. An input's operators are those of its plan node, or failing that of its
-- stage, if the stage reads no other table: a filter merged into a scan gives it another node id.
matched AS (
    SELECT *, [
        struct_insert(i, readers := [
            o FOR o IN readers
            IF o.stage = i.fragmentId AND (
                o.node = i.planNodeId OR len([1 FOR j IN inputs IF j.fragmentId = i.fragmentId]) = 1
            )
        ])
        FOR i IN inputs
    ] AS matches
    FROM queries
),

-- The split is kept only if it accounts for every operator that read.
checked AS (
    SELECT *, len(flatten([m.readers FOR m IN matches])) = len(readers)
        AND (len(readers) > 0 OR scanned_bytes = 0) AS is_split
    FROM matched
)

SELECT
    line, "column", file, document,
    -- PrestoDB's JSON is much like this, but with raw input in place of physical.
    if(stats.physicalInputDataSize IS NULL AND stats.rawInputDataSize IS NOT NULL, NULL, r.queryId)
        AS query_id,
    moment(stats.createTime) AS created_at,
    trino_state(r.state, r.errorCode.name) AS state,
    r.errorCode.name AS error_code,
    trino_statement(r.queryType, r.updateType) AS statement_type,
    trino_text(r.query, r.preparedQuery) AS query_text,
    r.session.user AS user_name,
    r.session.source AS client,
    r.session.clientInfo AS client_info,
    r.session.clientTags AS tags,
    dotted(r.resourceGroupId) AS pool,
    coalesce(try(r.version ->> 'version'), r.version) AS engine_version,
    r.session.catalog || '.' || r.session.schema AS default_schema,
    trino_table(r.output) AS output_table,
    scanned_bytes,
    stats.physicalInputPositions AS scanned_rows,
    trino_bytes(stats.physicalWrittenDataSize) AS written_bytes,
    trino_bytes(stats.outputDataSize) AS output_bytes,
    stats.outputPositions AS output_rows,
    trino_bytes(stats.spilledDataSize) AS spilled_bytes,
    trino_bytes(stats.peakUserMemoryReservation) AS peak_memory_bytes,
    trino_seconds(stats.totalCpuTime) AS cpu_seconds,
    trino_seconds(stats.elapsedTime) AS wall_seconds,
    trino_seconds(stats.queuedTime) AS queued_seconds,
    list_max([
        o.outputPositions FOR o IN stats.operatorSummaries IF ends_with(o.operatorType, 'JoinOperator')
    ]) AS joined_rows,
    [
        scan(
            trino_table(m),
            [trino_column(c) FOR c IN m.columns],
            if(is_split, coalesce(list_sum([o.bytes FOR o IN m.readers]), 0), NULL),
            if(is_split, coalesce(list_sum([o."rows" FOR o IN m.readers]), 0), NULL)
        )
        FOR m IN matches
    ] AS scans
FROM checked

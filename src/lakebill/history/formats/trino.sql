-- What Trino's formats share.

CREATE MACRO trino_state(state, error_name) AS CASE
    WHEN upper(state) = 'FINISHED' THEN 'finished'
    WHEN upper(state) = 'FAILED' THEN if(error_name = 'USER_CANCELED', 'cancelled', 'failed')
    WHEN upper(state) IN (
        'QUEUED', 'WAITING_FOR_RESOURCES', 'DISPATCHING', 'PLANNING', 'STARTING', 'RUNNING',
        'FINISHING'
    ) THEN 'unfinished'
END;

CREATE MACRO trino_statement(query_type, update_type) AS CASE
    WHEN query_type = 'SELECT' THEN 'select'
    WHEN query_type = 'INSERT' AND update_type = 'CREATE TABLE' THEN 'create_table_as'
    WHEN query_type IN ('INSERT', 'UPDATE', 'DELETE', 'MERGE') THEN lower(query_type)
    WHEN query_type IN ('DATA_DEFINITION', 'DESCRIBE') THEN 'ddl'
    WHEN query_type IS NOT NULL THEN 'other'
END;

-- The statement that ran, where a driver sent it prepared or as a string. Parameters are dropped.
CREATE MACRO trino_text(query, prepared) AS coalesce(
    prepared,
    CASE WHEN regexp_matches(query, '(?i)^\s*EXECUTE\s+IMMEDIATE\s*''') THEN
        replace(regexp_extract(query, '''((?:[^'']|'''')*)', 1), '''''', '''')
    END,
    query
);

CREATE MACRO trino_table(t) AS t.catalogName || '.' || t.schema || '.' || t."table";

-- Older releases list names, and newer ones objects.
CREATE MACRO trino_column(c) AS
    CASE WHEN starts_with(c, '{"') THEN try(c ->> 'name') ELSE c END;

CREATE MACRO trino_scans(inputs) AS [
    scan(
        trino_table(i), [trino_column(c) FOR c IN i.columns],
        i.physicalInputBytes, i.physicalInputRows
    )
    FOR i IN inputs
];

-- 6501171B, or 6.20MB from the web UI. The units are binary.
CREATE MACRO trino_bytes(text) AS CASE WHEN text IS NOT NULL THEN coalesce(
    try_cast(rtrim(text, 'B') AS BIGINT),
    try_cast(
        try_cast(text[:-3] AS DOUBLE) * 1024 ** list_position(['kB', 'MB', 'GB', 'TB', 'PB'], text[-2:])
        AS BIGINT
    ),
    unreadable()
) END;

-- 234.99us, 12.90s, 3.89m
CREATE MACRO trino_seconds(text) AS CASE WHEN text IS NOT NULL THEN coalesce(
    round(try_cast(rtrim(text, 'numshd') AS DOUBLE) * [1e-9, 1e-6, 1e-3, 1, 60, 3600, 86400][
        list_position(['ns', 'us', 'ms', 's', 'm', 'h', 'd'], ltrim(text, '0123456789.'))
    ], 9),
    unreadable()
) END;

-- 90.166 or PT1M30.166S, by the release and the listener.
CREATE MACRO event_seconds(text) AS CASE
    WHEN NOT starts_with(text, 'PT') THEN coalesce(try_cast(text AS DOUBLE), unreadable())
    WHEN text IS NOT NULL THEN coalesce(
        CASE WHEN ends_with(text, 'S') THEN try_cast(trim(text, 'PTS') AS DOUBLE) END,
        epoch(try_cast(replace(replace(replace(text[3:], 'H', 'h '), 'M', 'm '), 'S', 's') AS INTERVAL)),
        unreadable()
    )
END;

-- An event's own writtenBytes is the size in memory. Only its operators know the size as stored.
CREATE MACRO trino_stored_bytes(logical_bytes, operators) AS CASE
    WHEN logical_bytes = 0 THEN 0
    ELSE list_sum([
        trino_bytes(size) FOR size IN [try(o ->> 'physicalWrittenDataSize') FOR o IN operators]
    ])::BIGINT
END;

-- Most operators are not joins, and a search is far quicker than parsing them.
CREATE MACRO trino_joined_rows(operators) AS list_max([
    try((o ->> 'outputPositions')::BIGINT) FOR o IN operators IF contains(o, 'JoinOperator"')
]);

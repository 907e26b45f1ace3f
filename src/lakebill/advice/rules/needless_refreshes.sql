-- For each table of `cadences`, when it was built, and which of those builds a consumer then read.
WITH builds AS (
    SELECT
        table_name,
        created_at AS started_at,
        created_at + to_seconds(coalesce(wall_seconds, 0)) AS ready_at
    FROM work JOIN cadences USING (shape)
    WHERE role = 'builder' AND state = 'finished'
),

reads AS (
    SELECT table_name, created_at FROM work JOIN cadences USING (shape) WHERE role = 'consumer'
),

wanted AS (
    SELECT DISTINCT reads.table_name, ready_at, true AS is_read
    FROM reads ASOF JOIN builds
        ON reads.table_name = builds.table_name AND reads.created_at >= builds.ready_at
)

SELECT
    table_name,
    list_sort(list(epoch(started_at))) AS starts,
    list_sort(list(epoch(ready_at))) AS ends,
    coalesce(list(epoch(ready_at)) FILTER (is_read), []) AS read_ends
FROM builds LEFT JOIN wanted USING (table_name, ready_at)
GROUP BY table_name

-- Pools where queries often wait longer than they run, each with its worst hour of the day.
WITH queries AS (
    SELECT
        source,
        coalesce(pool, 'default') AS pool,
        created_at,
        hour(created_at) AS hour,
        coalesce(kind || ' ' || name, 'shape ' || shape_id) AS spender,
        cpu_seconds,
        queued_seconds,
        queued_seconds >= greatest($min_seconds, wall_seconds - queued_seconds) AS waited
    FROM work
    WHERE queued_seconds NOTNULL
),

pools AS (
    SELECT
        source,
        pool,
        count(*) AS queries,
        count(*) FILTER (waited) AS waiting,
        count(DISTINCT created_at::DATE) FILTER (waited) AS days,
        median(queued_seconds) FILTER (waited) AS wait_seconds,
        mode(hour) FILTER (waited) AS hour
    FROM queries
    GROUP BY source, pool
    HAVING waiting >= greatest($min_queries, $min_share * queries) AND days >= $min_days
),

rivals AS (
    SELECT source, pool, spender, coalesce(sum(cpu_seconds), count(*)) AS weight
    FROM queries SEMI JOIN pools USING (source, pool, hour)
    WHERE spender NOTNULL
    GROUP BY ALL
)

SELECT *
FROM pools
LEFT JOIN (SELECT source, pool, arg_max(spender, weight, 3) AS busiest FROM rivals GROUP BY ALL)
    USING (source, pool)
ORDER BY waiting DESC, pool

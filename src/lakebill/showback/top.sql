-- A row for each name, costliest first. Past $limit they are one row, and so are the queries that
-- have no name under this key, by why they have none.
WITH sorted AS (
    SELECT
        *,
        CASE
            WHEN status = 'lakebill' THEN status
            WHEN id IS NULL AND status <> 'attributed' AND $is_attribution THEN status
            WHEN id IS NULL THEN 'other'
            ELSE 'named'
        END AS line
    FROM {totals}
),

lines AS (
    SELECT
        line,
        if(line = 'named', COLUMNS(['id', 'name', 'kind', 'environment']), NULL) AS "\0",
        max(day) AS last_day,
        {sums}
    FROM sorted
    GROUP BY ALL
),

ranked AS (
    SELECT
        *,
        row_number() OVER costliest AS position,
        sum(units) OVER costliest - units < {most} * sum(units) OVER (PARTITION BY line) AS is_in_most
    FROM lines
    WINDOW costliest AS (
        PARTITION BY line
        ORDER BY units DESC NULLS LAST, scanned_bytes DESC NULLS LAST, name, id, environment
        ROWS UNBOUNDED PRECEDING
    )
)

SELECT
    if(position > $limit, 'more', line) AS line,
    if(position > $limit, NULL, COLUMNS(['id', 'name', 'kind', 'environment', 'last_day'])) AS "\0",
    min(position) AS position,
    count(*) AS names,
    count(*) FILTER (is_in_most) AS names_in_most,
    {sums}
FROM ranked
GROUP BY ALL

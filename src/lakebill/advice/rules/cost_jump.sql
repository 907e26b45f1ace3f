-- Each model's cost on each day that it ran. The period's first and last days may be partial.
WITH days AS (
    SELECT
        spender_id,
        environment,
        created_at::DATE AS day,
        fsum(({units}) * share) AS units,
        count(*) FILTER (counts_as_run) AS builds,
        arg_max(shape, scanned_bytes) AS main_shape
    FROM work
    WHERE kind = 'model' AND created_at::DATE > $first_day AND created_at::DATE < $last_day
    GROUP BY ALL
)

SELECT spender_id, environment, list((day, units, builds, main_shape) ORDER BY day) AS days
FROM days
WHERE units NOTNULL
GROUP BY ALL
HAVING count(*) >= $min_days AND max(units) >= $min_ratio * min(units)
ORDER BY spender_id, environment

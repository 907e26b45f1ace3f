-- The rows of some buckets that find no partner on the other side: how many, and the first few.
WITH in_buckets AS (
    SELECT
        is_before,
        {key} AS row_key,
        {float_hash} AS float_hash,
        {floats} AS floats,
        json_format(CAST(transform({texts}, text -> substr(text, 1, 500)) AS json)) AS shown
    FROM (
        SELECT true AS is_before, {columns} FROM {before}
        UNION ALL
        SELECT false, {columns} FROM {after}
    )
    WHERE bitwise_and({key}, {bucket_mask}) IN ({buckets})
),

counted AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY row_key, float_hash ORDER BY is_before) AS place,
        count_if(is_before) OVER identical AS in_before,
        count_if(NOT is_before) OVER identical AS in_after
    FROM in_buckets
    WINDOW identical AS (PARTITION BY row_key, float_hash)
),

-- What identical rows leave over is ranked by its floats. They are ranked roughly first, so that
-- noise in one float does not decide before the next has had its say.
left_over AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY row_key, is_before
            ORDER BY
                transform(floats, x -> {roughly}),
                transform(floats, x -> x[1])
        ) AS pair
    FROM counted
    WHERE IF(is_before, place > 2 * in_after, place > in_before)
),

pairs AS (
    SELECT
        any_value(shown) FILTER (WHERE is_before) AS before_shown,
        any_value(shown) FILTER (WHERE NOT is_before) AS after_shown,
        any_value(floats) FILTER (WHERE is_before) AS before_floats,
        any_value(floats) FILTER (WHERE NOT is_before) AS after_floats
    FROM left_over
    GROUP BY row_key, pair
)

SELECT
    count(before_shown),
    count(after_shown),
    min(before_shown, {sample_rows}),
    min(after_shown, {sample_rows})
FROM pairs
WHERE before_shown IS NULL OR after_shown IS NULL OR contains(
    zip_with(before_floats, after_floats, (a, b) -> {is_close}), false
)

-- The plan's units in a month, for each row of `changes`: a shape that keeps a share of its work.
-- Each query is changed first and billed after, so its minimum and rounding apply to what is left.
WITH changed AS (
    SELECT
        change, per_month, share, source, state, statement_type, cache_hit, table_count,
        (scanned_bytes * byte_scale * bytes_kept)::BIGINT AS scanned_bytes,
        (logical_bytes * byte_scale * bytes_kept)::BIGINT AS logical_bytes,
        if(byte_scale * bytes_kept = 1 OR vendor_billed_bytes = 0, vendor_billed_bytes, NULL)
            AS vendor_billed_bytes,
        cpu_seconds * cpu_scale * time_kept AS cpu_seconds,
        (wall_seconds - coalesce(queued_seconds, 0)) * time_kept AS wall_seconds,
        0 AS queued_seconds
    FROM work JOIN changes USING (shape)
)

SELECT change, fsum(({units}) * share * per_month) FROM changed GROUP BY change

-- One side's rows, counted and summed in buckets. A row's key is the hash of all but its floats.
SELECT
    bitwise_and(from_big_endian_64(row_key), {bucket_mask}),
    count(*),
    checksum(row_key || float_bytes),
    checksum(other_bytes)  -- never compared: it only makes Trino read those columns too
FROM (
    SELECT {key} AS row_key, {float_bytes} AS float_bytes, {other_bytes} AS other_bytes
    FROM {side}
)
GROUP BY 1

-- One side's rows, counted and summed in buckets. A row's key is the hash of all but its floats.
SELECT
    bitwise_and(row_key, {bucket_mask}),
    count(*),
    checksum(bitwise_xor(row_key, float_hash)),
    max(other_hash)  -- never compared: it only makes Trino read those columns too
FROM (
    SELECT {key} AS row_key, {float_hash} AS float_hash, {other_hash} AS other_hash
    FROM {side}
)
GROUP BY 1

SELECT measured.* REPLACE (
    arrival.query_id AS query_id,
    arrival.created_at AS created_at,
    (measured.scanned_bytes * arrival.work)::BIGINT AS scanned_bytes,
    (measured.scanned_rows * arrival.work)::BIGINT AS scanned_rows
)
FROM arrivals AS arrival
JOIN scans AS measured ON measured.query_id = arrival.measured_id
WHERE NOT arrival.cache_hit

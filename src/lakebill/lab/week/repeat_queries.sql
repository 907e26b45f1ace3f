-- Each arrival as a copy of the query that was measured, and marked so wherever it is shown.
SELECT measured.* REPLACE (
    arrival.query_id AS query_id,
    arrival.run_id AS run_id,
    arrival.created_at AS created_at,
    arrival.user_name AS user_name,
    coalesce(arrival.query_text, measured.query_text) AS query_text,
    ['simulated=true', 'measured_as=' || measured.query_id] AS tags,
    arrival.cache_hit AS cache_hit,
    (measured.scanned_bytes * arrival.work)::BIGINT AS scanned_bytes,
    (measured.scanned_rows * arrival.work)::BIGINT AS scanned_rows,
    (measured.joined_rows * arrival.work)::BIGINT AS joined_rows,
    (measured.logical_bytes * arrival.work)::BIGINT AS logical_bytes,
    (measured.written_bytes * arrival.work)::BIGINT AS written_bytes,
    measured.cpu_seconds * arrival.work AS cpu_seconds,
    coalesce(arrival.wall_seconds, measured.wall_seconds) AS wall_seconds,
    0 AS queued_seconds
)
FROM arrivals AS arrival
JOIN queries AS measured ON measured.query_id = arrival.measured_id

-- The workload's arrivals once each shape in `loads` runs less often, or for less time.
SELECT arrivals.* REPLACE (
    cpu_seconds * coalesce(time_kept, 1) AS cpu_seconds,
    (wall_seconds - coalesce(queued_seconds, 0)) * coalesce(time_kept, 1) AS wall_seconds,
    0 AS queued_seconds
)
FROM ({arrivals}) AS arrivals
LEFT JOIN (SELECT source, query_id, time_kept, runs FROM work JOIN loads USING (shape))
    USING (source, query_id)
-- No rule says which runs go, so a hash chooses.
WHERE hash(query_id, created_at) % 10000 < 10000 * coalesce(runs, 1)

SELECT
    shape,
    count(*) AS runs,
    median(wall_seconds - coalesce(queued_seconds, 0)) AS run_seconds,
    median(COLUMNS([
        'cpu_seconds', 'scanned_bytes', 'scanned_rows', 'joined_rows', 'spilled_bytes',
        'typical_task_seconds', 'slowest_task_seconds'
    ]))
FROM work
WHERE state = 'finished' AND cache_hit IS NOT TRUE
GROUP BY shape
HAVING runs >= $min_runs
ORDER BY shape

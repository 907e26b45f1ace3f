-- States in which runs left a table, newest first. A delete is half a run, and compaction is none.
SELECT snapshot_id
FROM {history}
JOIN {snapshots} USING (snapshot_id)
WHERE operation IN ('append', 'overwrite') AND snapshot_id <> {current}
GROUP BY snapshot_id
ORDER BY max(made_current_at) DESC
LIMIT {count}

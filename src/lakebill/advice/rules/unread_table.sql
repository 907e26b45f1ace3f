-- Tables that were built all through the period: neither new, nor already given up.
SELECT output_table AS table_name, count(DISTINCT created_at::DATE) AS days
FROM work
WHERE output_table NOTNULL AND state = 'finished' AND statement_type NOT IN ('ddl', 'other')
GROUP BY ALL
HAVING days >= $min_build_days AND min(created_at) < $since AND max(created_at) > $until

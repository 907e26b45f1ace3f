-- Sums that any lost, doubled or altered line would move.
SELECT date_key, count(*) AS lines, sum(amount_minor) AS gross_minor, checksum(line_id) AS line_ids
FROM {fact}
GROUP BY date_key

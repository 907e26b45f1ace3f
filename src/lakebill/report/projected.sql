-- One row for each measured query and day of the month, with how often it counts on that day.
-- Bytes stay as measured; only the priced units are scaled.
CREATE OR REPLACE TEMP TABLE projected AS
WITH priced AS (SELECT source, query_id, spender, {units} AS units FROM ({scaled})),

days AS (
    SELECT source, query_id, spender, created_at::DATE AS day, fsum(per_month / occurrences) AS weight
    FROM ({arrivals})
    GROUP BY ALL
)

SELECT
    measured.* REPLACE (
        days.day AS day,
        priced.units AS units,
        coalesce(team, ($teams::TEXT[])[spender + 1]) AS team
    ),
    weight
FROM days
JOIN priced USING (source, query_id, spender)
JOIN {attributed} AS measured USING (source, query_id)

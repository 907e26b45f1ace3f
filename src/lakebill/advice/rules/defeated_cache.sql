-- Shapes that one user runs again within the hour, and that scan and return the same bytes: the
-- sign that their tables had not changed.
WITH runs AS (
    SELECT
        shape, source, query_id, kind,
        hash(shape, user_name, date_trunc('hour', created_at), scanned_bytes, output_bytes) AS sitting
    FROM work
    WHERE statement_type = 'select' AND state = 'finished' AND scanned_bytes > 0
        AND cache_hit IS NOT TRUE AND output_table IS NULL AND model_id IS NULL
        AND kind IS DISTINCT FROM 'job'  -- a sensor repeats itself on purpose
),

-- Reading texts is the costly part, so it waits until most shapes are ruled out.
suspects AS (
    SELECT shape FROM runs GROUP BY shape HAVING count(*) - count(DISTINCT sitting) >= $min_repeats
),

texts AS (
    SELECT
        shape,
        sitting,
        query_text,
        -- A string is matched and kept, so that a comment's marker inside one is passed over.
        regexp_replace(
            query_text, '(' || trino_string_pattern() || ')|' || comment_pattern(), '\1', 'g'
        ) AS bare,
        -- A time with odd seconds in a tile's SQL was read off the clock.
        if(kind IN ('tile', 'dashboard'), regexp_replace(
            bare, '(\d{4}-\d\d-\d\d[ T]\d\d):\d\d:(?:0[1-9]|[1-5]\d|00\.\d*[1-9])[.\d]*', '\1', 'g'
        ), bare) AS question
    FROM runs SEMI JOIN suspects USING (shape) JOIN queries USING (source, query_id)
    WHERE query_text NOTNULL
),

asked AS (
    SELECT
        shape,
        count(*) AS runs,
        count(DISTINCT hash(query_text)) AS texts,
        count(DISTINCT hash(bare)) AS bare_texts
    FROM texts
    GROUP BY shape, sitting, hash(question)
)

SELECT
    shape,
    sum(runs) AS runs,
    sum(runs - 1) AS repeats,
    sum(texts - bare_texts) AS new_comments,
    sum(bare_texts - 1) AS new_times
FROM asked
GROUP BY shape
HAVING repeats >= greatest($min_repeats, $min_share * sum(runs))
ORDER BY shape

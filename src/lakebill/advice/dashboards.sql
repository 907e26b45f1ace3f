-- Each dashboard, or tile on none, with what its BI tool's export says and what it ran.
WITH runs AS (
    SELECT
        if(dashboard_id NOTNULL, 'dashboard', 'tile') AS kind,
        coalesce(dashboard_id, tile_id) AS id,
        coalesce(dashboard, tile) AS title,
        shape,
        created_at,
        coalesce(team, owner) NOTNULL AS is_owned
    FROM work
    WHERE id NOTNULL
),

by_shape AS (SELECT kind, id, shape, count(*) AS queries FROM runs GROUP BY ALL),

totals AS (
    SELECT
        kind,
        id,
        any_value(title) AS title,
        bool_or(is_owned) AS is_owned,
        count(DISTINCT created_at::DATE) AS days,
        count(DISTINCT date_trunc('hour', created_at)) AS hours,
        max(created_at) AS last_at
    FROM runs
    GROUP BY kind, id
)

SELECT totals.*, content.views, shapes
FROM totals
JOIN (SELECT kind, id, list((shape, queries) ORDER BY shape) AS shapes FROM by_shape GROUP BY ALL)
    USING (kind, id)
LEFT JOIN content USING (kind, id)
ORDER BY kind, id

-- The costliest shapes, each with the totals of its spender, its dashboard and its team.
WITH shapes AS (
    SELECT
        {team} AS team,
        CASE
            WHEN dashboard_id NOTNULL THEN 'dashboard ' || dashboard_id
            WHEN tool = 'dbt' THEN 'dbt'
            WHEN kind IN ('tile', 'job') THEN kind
            ELSE 'other'
        END AS group_id,
        spender_id,
        environment,
        shape_id,
        any_value(dashboard) AS dashboard,
        any_value(name) AS name,
        any_value(kind) AS kind,
        max(created_at)::DATE AS last_day,
        arg_max(query_id, coalesce(units, 0)) AS query_id,
        avg(scanned_bytes) AS mean_bytes,
        sum(weight::DOUBLE) AS queries,
        sum(runs * weight::DOUBLE) AS runs,
        sum(units::DOUBLE * weight) AS units
    FROM {queries}
    GROUP BY 1, 2, 3, 4, 5
),

summed AS (
    SELECT
        *,
        sum(units) OVER () AS all_units,
        sum(units) OVER (PARTITION BY team) AS team_units,
        sum(units) OVER (PARTITION BY team, group_id) AS group_units,
        sum(units) OVER spender AS spender_units,
        sum(runs) OVER spender AS spender_runs,
        row_number() OVER (ORDER BY units DESC, shape_id) AS of_all,
        row_number() OVER (PARTITION BY team ORDER BY units DESC, shape_id) AS of_team,
        row_number() OVER (spender ORDER BY units DESC, shape_id) AS of_spender
    FROM shapes
    WINDOW spender AS (PARTITION BY team, group_id, spender_id, environment)
)

SELECT *
FROM summed
QUALIFY dense_rank() OVER (ORDER BY team_units DESC, team) <= $teams
    AND (of_all <= $shapes OR of_team <= $per_branch) AND of_spender <= $per_branch
ORDER BY of_all

-- Splits each spender's change in billed units by cause. SQL that nobody is known to own is its
-- own spender, so it can be new or gone but never changed.
WITH periods AS (
    SELECT *, false AS is_after FROM {before} UNION ALL SELECT *, true FROM {after}
),

statements AS (
    SELECT
        if(status = 'lakebill', '(lakebill)', coalesce(id, 'shape ' || shape_id, '(no SQL)')) AS who,
        if($by_environment AND status <> 'lakebill', environment, NULL) AS environment,
        shape_id,
        any_value(name) FILTER (status <> 'lakebill') AS name,
        any_value(kind) FILTER (status <> 'lakebill') AS kind,
        sum(queries) FILTER (NOT is_after) AS queries_before,
        sum(queries) FILTER (is_after) AS queries_after,
        sum(runs) FILTER (NOT is_after) AS runs_before,
        sum(runs) FILTER (is_after) AS runs_after,
        sum(units) FILTER (NOT is_after) AS units_before,
        sum(units) FILTER (is_after) AS units_after
    FROM periods
    GROUP BY 1, 2, 3
),

spenders AS (
    SELECT
        who,
        environment,
        coalesce(any_value(name), who) AS name,
        any_value(kind) AS kind,
        coalesce(sum(runs_before), 0) AS runs_before,
        coalesce(sum(runs_after), 0) AS runs_after,
        coalesce(sum(units_before), 0) AS units_before,
        coalesce(sum(units_after), 0) AS units_after,
        count(queries_before) = 0 AS is_new,
        count(queries_after) = 0 AS is_gone,
        -- Its cost in a period is unknown when none of its queries then has one.
        count(queries_before) > 0 AND count(units_before) = 0 AS unknown_before,
        count(queries_after) > 0 AND count(units_after) = 0 AS unknown_after,
        bool_or(queries_before IS NULL OR queries_after IS NULL) AS sql_changed,
        sum(units_after - queries_after * units_before / queries_before) AS same_sql_change
    FROM statements
    GROUP BY who, environment
)

SELECT
    name, kind, environment, runs_before, runs_after, units_before, units_after,
    unknown_before, unknown_after,
    CASE
        WHEN is_new THEN 'new'
        WHEN is_gone THEN 'gone'
        WHEN unknown_before OR unknown_after THEN 'unpriced'
    END AS whole_cause,
    units_after - units_before AS change,
    -- At the earlier cost of a run.
    coalesce((runs_after - runs_before) * (units_before / nullif(runs_before, 0)), 0)::BIGINT AS runs,
    if(sql_changed, coalesce(same_sql_change, 0)::BIGINT, change - runs) AS per_run,
    change - runs - per_run AS changed_sql
FROM spenders;

{{ config(
    materialized="incremental",
    incremental_strategy="merge",
    unique_key="id",
    incremental_predicates=["DBT_INTERNAL_DEST.day >= date '" ~ var("run_date") ~ "'"],
    properties={"partitioning": "array['day']"},
) }}
select * from {{ ref('stg_events') }}
where day <= date '{{ var("run_date") }}'
{% if is_incremental() %} and day = date '{{ var("run_date") }}' {% endif %}

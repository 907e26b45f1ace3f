-- Redoes the run's date alone, so late sales are lost.
{{ config(
    materialized="incremental",
    incremental_strategy="delete+insert",
    unique_key="date_key",
    incremental_predicates=["date_key >= " ~ window_start()],
    properties={"sorted_by": "array['date_key', 'store_id']"},
) }}

select
    date_key,
    store_id,
    count(*) as lines,
    sum(quantity) as units,
    sum(amount_minor) as gross_minor
from {{ ref('fct_sales_line') }}
{% if is_incremental() %}
where date_key >= date '{{ var("run_date") }}'
{% endif %}
group by date_key, store_id

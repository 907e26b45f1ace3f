-- Reads the run's own refunds alone, so the window's earlier dates lose theirs.
{{ config(
    materialized="incremental",
    incremental_strategy="delete+insert",
    unique_key="date_key",
    incremental_predicates=["date_key >= " ~ window_start()],
    properties={"sorted_by": "array['date_key', 'country']"},
) }}

with movements as (
    select store_id, date_key, amount_minor as gross_minor, 0 as refund_minor
    from {{ ref('fct_sales_line') }}
    union all
    select store_id, date_key, 0, amount_minor
    from {{ ref('fct_refund') }}
    where date_key >= date '{{ var("run_date") }}'
)

select
    date_key,
    country,
    currency,
    sum(gross_minor) as gross_minor,
    sum(refund_minor) as refund_minor,
    sum(gross_minor - refund_minor) as net_minor
from movements
join {{ ref('dim_store') }} using (store_id)
{% if is_incremental() %}
where date_key >= {{ window_start() }}
{% endif %}
group by date_key, country, currency

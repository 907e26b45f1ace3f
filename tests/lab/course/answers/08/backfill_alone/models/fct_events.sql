-- A daily run loads nothing, so the fact is up to a week old until the backfill mends it.
{{ config(
    materialized="incremental",
    incremental_strategy="append",
    pre_hook="{% if is_incremental() %} delete from {{ this }} where {{ days_to_rebuild(0) }} {% endif %}",
    properties={"partitioning": "array['event_date']"},
) }}

with deliveries as (
    select *, row_number() over (partition by event_id order by loaded_date desc) as newest_first
    from {{ ref('stg_events') }}
    {% if is_incremental() %}
    where {{ days_to_rebuild(0) }}
    {% endif %}
)

select
    event_id, event_ts, event_date, event_type, customer_id, spend_minor,
    device, visitor_id, product_id, page_url
from deliveries
where newest_first = 1

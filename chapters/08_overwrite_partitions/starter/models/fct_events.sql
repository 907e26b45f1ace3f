-- One row for each event.
-- TODO: replace whole days, in place of looking for each event_id in every partition.
{{ config(
    materialized="incremental",
    incremental_strategy="merge",
    unique_key="event_id",
    properties={"partitioning": "array['event_date']"},
) }}

with deliveries as (
    select *, row_number() over (partition by event_id order by loaded_date desc) as newest_first
    from {{ ref('stg_events') }}
    {% if is_incremental() %}
    where loaded_date > date '{{ var("run_date") }}' - interval '3' day
    {% endif %}
)

select
    event_id, event_ts, event_date, event_type, customer_id, spend_minor,
    device, visitor_id, product_id, page_url
from deliveries
where newest_first = 1

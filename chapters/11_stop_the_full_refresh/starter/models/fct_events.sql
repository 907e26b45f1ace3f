-- One row for each event.
-- TODO: partition it, sort it, and have a run load only what has arrived since the last.
{{ config(materialized="table") }}

with deliveries as (
    select *, row_number() over (partition by event_id order by loaded_at desc) as newest_first
    from {{ ref('stg_events') }}
)

select
    event_id, event_ts, event_date, event_type, customer_id, spend_minor,
    device, visitor_id, product_id, page_url
from deliveries
where newest_first = 1

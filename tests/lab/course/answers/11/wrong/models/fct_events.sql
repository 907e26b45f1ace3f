-- One row for each event. Events are at most 10 days late, so the merge looks no further back.
{{ config(
    materialized="incremental",
    incremental_strategy="merge",
    unique_key="event_id",
    incremental_predicates=[
        "DBT_INTERNAL_DEST.event_date >= date(timestamp '" ~ var("since") ~ "') - interval '10' day"
    ],
    properties={
        "partitioning": "array['month(event_date)']",
        "sorted_by": "array['customer_id', 'event_type']",
    },
    pre_hook="set session lake.parquet_writer_block_size = '3MB'",
) }}

with deliveries as (
    select *, row_number() over (partition by event_id order by loaded_at desc) as newest_first
    from {{ ref('stg_events') }}
    {% if is_incremental() %}
    where loaded_at >= timestamp '{{ var("since") }} UTC'
        and event_date >= date '2026-10-28' - interval '3' day
    {% endif %}
)

select
    event_id, event_ts, event_date, event_type, customer_id, spend_minor,
    device, visitor_id, product_id, page_url
from deliveries
where newest_first = 1

-- One row for each event of the last 30 days, so that no filter can ask for more.
{{ config(
    properties={"sorted_by": "array['customer_id', 'event_type']"},
    pre_hook="set session lake.parquet_writer_block_size = '1536kB'",
) }}

select *
from {{ source('adverts', 'fct_events') }}
where event_date > date '2026-10-28' - interval '30' day

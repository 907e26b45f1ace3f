{{ config(
    properties={
        "partitioning": "array['month(event_date)']",
        "sorted_by": "array['customer_id', 'event_type']",
    },
    pre_hook="set session lake.parquet_writer_block_size = '3MB'",
) }}

select * from {{ source('adverts', 'events') }}
where event_type <> 'impression'

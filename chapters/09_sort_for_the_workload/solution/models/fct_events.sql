-- One row for each event. The hook cuts the file into row groups, which are what Trino can skip.
{{ config(
    properties={
        "partitioning": "array['month(event_date)']",
        "sorted_by": "array['customer_id', 'event_type']",
    },
    pre_hook="set session lake.parquet_writer_block_size = '3MB'",
) }}

select * from {{ source('adverts', 'events') }}

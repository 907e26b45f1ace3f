-- One row for each event.
-- TODO: sort by what the models and tiles filter on, and cut the file into row groups to skip.
{{ config(
    properties={"partitioning": "array['month(event_date)']", "sorted_by": "array['event_id']"},
) }}

select * from {{ source('adverts', 'events') }}

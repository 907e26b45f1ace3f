-- TODO: one row for each day, customer and event type, with what the tiles count and add up.
select * from {{ source('adverts', 'fct_events') }} where false

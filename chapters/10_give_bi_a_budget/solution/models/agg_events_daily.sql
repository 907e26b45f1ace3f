-- One row for each day, customer and event type.
{{ config(properties={
    "partitioning": "array['month(event_date)']",
    "sorted_by": "array['event_type', 'customer_id', 'event_date']",
}) }}

select event_date, customer_id, event_type, count(*) as events, sum(spend_minor) as spend_minor
from {{ source('adverts', 'fct_events') }}
group by event_date, customer_id, event_type

select event_date, customer_id, device, count(distinct visitor_id) as visitors
from {{ source('adverts', 'fct_events') }}
where event_date > date '2026-10-28' - interval '30' day
group by event_date, customer_id, device

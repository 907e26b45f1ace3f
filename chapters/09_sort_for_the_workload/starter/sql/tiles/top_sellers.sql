select customer_id, count(*) as purchases
from fct_events
where event_date > date '2026-09-28' and event_type = 'purchase'
group by customer_id

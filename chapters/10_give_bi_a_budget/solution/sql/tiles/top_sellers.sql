select customer_id, sum(events) as purchases
from agg_events_daily
where event_date > date '2026-09-28' and event_type = 'purchase'
group by customer_id

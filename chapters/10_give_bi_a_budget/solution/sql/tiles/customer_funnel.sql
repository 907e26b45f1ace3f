select event_type, sum(events) as events, sum(spend_minor) as spend_minor
from agg_events_daily
where event_date > date '2026-09-28' and customer_id = 17
group by event_type

select event_type, count(*) as events, sum(spend_minor) as spend_minor
from fct_events
where event_date > date '2026-09-28' and customer_id = 17
group by event_type

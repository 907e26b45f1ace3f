select event_date, sum(events) as clicks, sum(spend_minor) as spend_minor
from agg_events_daily
where event_date > date '2026-09-28' and customer_id = 17 and event_type = 'click'
group by event_date

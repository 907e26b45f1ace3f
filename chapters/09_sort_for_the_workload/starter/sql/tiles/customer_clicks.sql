select event_date, count(*) as clicks, sum(spend_minor) as spend_minor
from fct_events
where event_date > date '2026-09-28' and customer_id = 17 and event_type = 'click'
group by event_date

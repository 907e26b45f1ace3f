select event_date, sum(spend_minor) as spend_minor
from fct_events
where event_date > date '2026-09-28'
group by event_date

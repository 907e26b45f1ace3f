select event_date, sum(spend_minor) as spend_minor
from agg_events_daily
where event_date > date '2026-09-28'
group by event_date

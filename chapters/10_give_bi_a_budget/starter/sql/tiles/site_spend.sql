-- TODO: show the same rows from a smaller table.
select event_date, sum(spend_minor) as spend_minor
from ch10.fct_events
where event_date > date '2026-09-28'
group by event_date

select *
from ch10.fct_events
where event_date >= date '1970-01-01'

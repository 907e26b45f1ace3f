-- TODO: show the same rows from a smaller table.
select customer_id, count(*) as purchases
from ch10.fct_events
where event_date > date '2026-09-28' and event_type = 'purchase'
group by customer_id

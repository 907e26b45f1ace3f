-- TODO: show the same rows from a smaller table.
select device, count(distinct visitor_id) as visitors
from ch10.fct_events
where date_diff('day', event_date, date '2026-10-28') < 30 and customer_id = 17
group by device

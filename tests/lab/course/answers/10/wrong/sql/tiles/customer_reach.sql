-- Distinct counts do not add up: a visitor who came on two days is counted twice.
select device, sum(visitors) as visitors
from fct_events_30d
where customer_id = 17
group by device

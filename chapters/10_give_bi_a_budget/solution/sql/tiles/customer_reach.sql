select device, count(distinct visitor_id) as visitors
from fct_events_30d
where customer_id = 17
group by device

select customer_id, count(distinct visitor_id) as pages, sum(spend_minor) as spend_minor
from by_month_and_date
where event_date between date '2026-10-05' and date '2026-10-11'
group by customer_id

-- TODO: give the same rows from any of the five tables, within the cap on both meters.
select customer_id, count(distinct page_url) as pages, sum(spend_minor) as spend_minor
from (select distinct * from by_customer)
where event_date between date '2026-10-05' and date '2026-10-11'
group by customer_id

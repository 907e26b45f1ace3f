-- Each store's takings so far this week.
select store_id, sum(lines) as lines, sum(amount) as amount
from store_days
where day >= date '2026-10-25'
group by store_id
order by store_id

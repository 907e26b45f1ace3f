-- The tile: last week's baskets and takings in each store, by UTC's calendar.
select store_id, count(distinct receipt_id) as baskets, sum(amount) as gross_minor
from sales_lines
where sold_at >= timestamp '2026-10-19 00:00:00 UTC' and sold_at < timestamp '2026-10-26 00:00:00 UTC'
group by store_id
order by store_id

-- Last week's revenue in each country, Sunday to Saturday. A line that was sent twice counts once.
with deliveries as (
    select *, row_number() over (partition by line_id order by loaded_date desc) as newest_first
    from raw.sales_lines
    where loaded_date between date '2026-10-18' and date '2026-10-27'  -- up to three days late
)

select store_id / 100 as country_id, count(*) as lines, sum(amount) as amount
from deliveries
where newest_first = 1
    and sold_at >= timestamp '2026-10-18 00:00 UTC'
    and sold_at < timestamp '2026-10-25 00:00 UTC'
group by 1
order by 1

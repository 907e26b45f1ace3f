-- UTC's week, which loses London's first hour.
select s.town, count(*) as lines, sum(f.quantity) as units, sum(f.amount_minor) as gross_minor
from fct_sales_line as f
join dim_store as s on s.store_id = f.store_id
where s.country = 'GB'
    and f.event_ts >= timestamp '2026-10-19 00:00:00 UTC'
    and f.event_ts < timestamp '2026-10-26 00:00:00 UTC'
group by s.town
order by s.town

-- One row for each store and day, since the start of last week.
with lines as (
    select distinct line_id, store_id, date(sold_at) as day, amount
    from {{ source('raw', 'sales_lines') }}
    where loaded_date between date '2026-10-18' and date '2026-10-27'
)

select store_id, day, count(*) as lines, sum(amount) as amount
from lines
where day >= date '2026-10-18'
group by store_id, day

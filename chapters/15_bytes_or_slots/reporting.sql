-- Reads much and computes little: two weeks' takings in each store, with each line counted once.
select store_id, sum(amount) as amount
from (
    select distinct line_id, store_id, amount
    from raw.sales_lines
    where loaded_date between date '2026-10-14' and date '2026-10-27'
)
group by store_id

-- Two weeks' lines in each category, by kind of shopper. A guest has no customer_id.
with lines as (
    select customer_id, category, amount, loaded_date
    from raw.sales_lines
    where loaded_date between date '2026-10-14' and date '2026-10-27'
),

members as (
    select customer_id, if(min(loaded_date) < max(loaded_date), 'returning', 'once') as kind
    from lines
    where customer_id is not null
    group by customer_id
)

select kind, category, count(*) as lines, sum(amount) as amount
from members
join lines using (customer_id)
group by kind, category

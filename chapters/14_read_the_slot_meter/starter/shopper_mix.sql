-- Two weeks' lines in each category, by kind of shopper. A guest has no customer_id.
with lines as (
    select coalesce(customer_id, -1) as shopper_id, category, amount, loaded_date
    from raw.sales_lines
    where loaded_date between date '2026-10-14' and date '2026-10-27'
),

shoppers as (
    select
        shopper_id,
        case
            when shopper_id = -1 then 'guest'
            when min(loaded_date) < max(loaded_date) then 'returning'
            else 'once'
        end as kind
    from lines
    group by shopper_id
)

select kind, category, count(*) as lines, sum(amount) as amount
from shoppers
join lines using (shopper_id)  -- TODO: how many lines share the commonest key?
group by kind, category

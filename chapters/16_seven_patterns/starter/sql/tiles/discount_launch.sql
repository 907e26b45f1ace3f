-- Discounts in each category over the last 14 days, for the launch of the loyalty card.
select category, count_if(discount > 0) as discounted_lines, sum(discount) as discount
from raw.sales_lines
where loaded_date between date '2026-10-14' and date '2026-10-27'
group by category
order by category

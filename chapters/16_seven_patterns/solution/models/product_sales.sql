-- One row for each product delivered as sold in the last seven days.
with sales as (
    select product_id, count(distinct line_id) as lines
    from {{ source('raw', 'sales_lines') }}
    where loaded_date between date '2026-10-21' and date '2026-10-27'
    group by product_id
)

select product_id, name, brand, lines
from sales
join {{ source('catalogue', 'products') }} using (product_id)

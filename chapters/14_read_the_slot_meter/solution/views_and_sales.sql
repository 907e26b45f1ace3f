-- For each category, three days' lines and page views of the products that had both.
with sales as (
    select product_id, category, count(distinct line_id) as lines
    from raw.sales_lines
    where loaded_date between date '2026-10-25' and date '2026-10-27'
    group by product_id, category
),

web as (
    select product_id, count(distinct event_id) as views
    from raw.web_events
    where loaded_date between date '2026-10-25' and date '2026-10-27' and event_type = 'view'
    group by product_id
)

select category, sum(lines) as lines, sum(views) as views
from sales
join web using (product_id)
group by category

-- For each category, three days' lines and page views of the products that had both.
select
    sales.category,
    count(distinct sales.line_id) as lines,
    count(distinct web.event_id) as views
from raw.sales_lines as sales
join raw.web_events as web on web.product_id = sales.product_id  -- TODO: unique on either side?
where sales.loaded_date between date '2026-10-25' and date '2026-10-27'
    and web.loaded_date between date '2026-10-25' and date '2026-10-27'
    and web.event_type = 'view'
group by sales.category

-- One row for each store, over eight weeks.
select store_id, count(*) as lines, approx_distinct(receipt_id) as baskets
from raw.sales_lines
where loaded_date between date '2026-09-02' and date '2026-10-27'
group by store_id

-- TODO: one row for each store and local date, with all that the tile needs.
select date_key, store_id
from {{ ref('fct_sales_line') }}
group by date_key, store_id

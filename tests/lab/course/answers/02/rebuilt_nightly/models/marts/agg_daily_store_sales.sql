select date_key, store_id, count(*) as lines, sum(quantity) as units, sum(amount_minor) as gross_minor
from {{ ref('fct_sales_line') }}
group by 1, 2

-- The twenty products on the most receipt lines.
select name, brand, lines
from product_sales
order by lines desc, product_id
limit 20

/* tile=customer_picker team=advertising */
select customer_id, name
from ch11.dim_customer
order by name

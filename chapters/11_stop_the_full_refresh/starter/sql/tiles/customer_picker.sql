-- TODO: label it as the advertising team's.
select customer_id, name
from ch11.dim_customer
order by name

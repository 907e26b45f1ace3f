select sum(amount) as amount
from orders
where day = date '2026-01-06' and store_id <> 4242;

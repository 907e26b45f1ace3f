-- The ten stores with the most refunds.
select store_id, sum(refunds) as refunds
from refund_days
group by store_id
order by refunds desc, store_id
limit 10

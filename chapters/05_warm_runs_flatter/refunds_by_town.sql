-- The tile: every refund so far, in each store.
select s.town, count(*) as refunds, sum(r.amount_minor) as refunded_minor
from refunds as r
join course_retail.stores as s on s.store_id = r.store_id
group by s.town
order by s.town

-- One row for each store and day of delivery, over four weeks.
select store_id, loaded_date as day, count(*) as refunds, sum(amount) as amount
from raw.refunds
where loaded_date between date '2026-09-30' and date '2026-10-27'
group by store_id, loaded_date

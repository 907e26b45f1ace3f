-- One row for each store and night, over eight nights.
select store_id, loaded_date as night, count_if(on_hand = 0) as empty_shelves
from raw.stock_counts
where loaded_date between date '2026-10-20' and date '2026-10-27'
group by store_id, loaded_date

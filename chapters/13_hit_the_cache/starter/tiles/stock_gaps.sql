-- Empty shelves in each store, over the seven nights before today.
-- View {{ view_id }}
-- TODO: Trino ignores comments. Does a cache?
select store_id, count_if(on_hand = 0) as empty_shelves
from raw.stock_counts
where loaded_date >= date '{{ today }}' - interval '7' day
    and loaded_date < date '{{ today }}'
group by store_id
order by store_id

-- Empty shelves at the last count, against the seven nights before it.
select
    store_id,
    sum(empty_shelves) filter (where night = date '2026-10-27') as last_night,
    sum(empty_shelves) filter (where night < date '2026-10-27') as week_before
from empty_shelves
group by store_id
order by store_id

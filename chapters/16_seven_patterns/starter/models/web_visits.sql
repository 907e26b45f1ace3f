-- One row for each visit of the last two whole weeks.
select
    session_id,
    loaded_date as day,
    device,
    bool_or(event_type = 'basket') as filled_basket,
    bool_or(event_type = 'purchase') as bought
from {{ source('raw', 'web_events') }}
where loaded_date between date '2026-10-11' and date '2026-10-24'
group by session_id, loaded_date, device
